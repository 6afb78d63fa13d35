package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;

/** One build of a program: a class {@code App}, compiled by itself, with a codec of its own. */
final class Build {
  final ObjectCodec codec;
  private final Class<?> app;

  Build(Path folder, String members) throws Exception {
    Path source = Files.createDirectories(folder).resolve("App.java");
    Files.writeString(
        source,
        "import io.muster.Added; import java.io.*; import java.util.*; public class App {"
            + members
            + "}");
    String classPath = System.getProperty("java.class.path");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", classPath, source.toString()))
        .isZero();
    ClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, Copies.LOADER);
    app = loader.loadClass("App");
    codec = new ObjectCodec(List.of(), loader, 500);
  }

  /** Calls one of the program's public static methods. */
  Object make(String method) {
    try {
      return app.getMethod(method).invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Sends what a method of the writer makes to this build, as a message and through a stream. */
  Object receive(Build writer, String method) {
    Object value = writer.make(method);
    byte[] bytes = writer.codec.encode(value, Handles.NONE);
    Object copy = codec.decode(bytes, Handles.NONE);
    try {
      ByteArrayOutputStream stored = new ByteArrayOutputStream();
      writer.codec.write(value, Handles.NONE, stored);
      assertThat(stored.toByteArray()).isEqualTo(bytes);
      assertThat(codec.read(new ByteArrayInputStream(bytes), bytes.length, Handles.NONE))
          .hasToString(copy.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return copy;
  }
}
