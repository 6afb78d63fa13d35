package io.muster.test.deploys;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.codec.Handles;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.test.launch.Launch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import javax.tools.ToolProvider;

/** One build of a class named {@code App}, compiled now and held by a loader of its own. */
record Build(Path folder, String source, ClassLoader loader) {
  /** Takes one line, so that the members begin on line 2. */
  private static final String HEAD =
      "import java.io.*; import java.util.*; import java.util.function.*; public class App {"
          + " interface Rule extends Supplier<Object>, Serializable {}\n";

  /** Compiles {@code App} with these members, in a new folder under {@code parent}. */
  static Build of(Path parent, String members, String... options) {
    try {
      Path folder = Files.createTempDirectory(parent, "build");
      String source = HEAD + members + "\n}\n";
      Path file = Files.writeString(folder.resolve("App.java"), source);
      List<String> words = new ArrayList<>(List.of(options));
      // Opening the jars takes most of a compilation's time.
      String classPath = members.contains("io.muster") ? Launch.classPath(true) : folder.toString();
      words.addAll(List.of("-proc:none", "-cp", classPath, file.toString()));
      ByteArrayOutputStream errors = new ByteArrayOutputStream();
      int status =
          ToolProvider.getSystemJavaCompiler()
              .run(null, errors, errors, words.toArray(String[]::new));
      assertThat(status).as(source + errors.toString(StandardCharsets.UTF_8)).isZero();
      URL[] urls = {folder.toUri().toURL()};
      return new Build(folder, source, new URLClassLoader(urls, Build.class.getClassLoader()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns what a {@code Rule} gives, or else the value itself. */
  static Object run(Object value) {
    return value instanceof Supplier<?> rule ? rule.get() : value;
  }

  Class<?> type(String name) {
    try {
      return loader.loadClass(name);
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  /** Calls the static method of {@code App} that has this name. */
  Object call(String method, Object... arguments) {
    try {
      for (var each : type("App").getDeclaredMethods()) {
        if (each.getName().equals(method)) {
          each.setAccessible(true);
          return each.invoke(null, arguments);
        }
      }
      throw new NoSuchMethodException(method);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(source, e);
    }
  }

  ObjectCodec codec() {
    return new ObjectCodec(List.of(), loader, 100);
  }

  /** Returns this build's copy of what a method of another build returns. */
  Object open(Build writer, String method) {
    return read(codec(), store(writer.codec(), writer.call(method)), ObjectCodec.FORMAT);
  }

  static byte[] store(ObjectCodec codec, Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      codec.writeStored(value, Handles.NONE, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static Object read(ObjectCodec codec, byte[] bytes, int format) {
    try {
      return codec.readStored(new ByteArrayInputStream(bytes), bytes.length, Handles.NONE, format);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
