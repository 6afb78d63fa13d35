package io.muster.bootstrap.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.cache.CacheKey;
import io.muster.bootstrap.launched.MainMethod;
import io.muster.bootstrap.launched.MpiProgram;
import io.muster.bootstrap.process.LaunchException;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles a single-file program once for the whole job, and again only when it changes. */
final class SourceFile {
  private static final int KEPT = 256;
  private static final Pattern IMPORTS_MPI =
      Pattern.compile("\\bimport\\s+(static\\s+)?mpi\\.[A-Z*]");

  private SourceFile() {}

  static Executable compile(String name, Path file, List<Path> given, Cache cache)
      throws IOException, InterruptedException {
    String text = UTF_8.decode(ByteBuffer.wrap(Files.readAllBytes(file))).toString();
    List<Path> libraries = ClassPaths.concat(ClassPaths.muster(), given);
    CacheKey key = new CacheKey().jdk().text(file.getFileName().toString()).text(text);
    for (Path library : libraries) {
      key.stamps(ClassPaths.files(library));
    }
    Path entry =
        cache.entry(
            "programs",
            key.name(),
            KEPT,
            folder -> {
              Path classes = Files.createDirectory(folder.resolve("classes"));
              javac(name, source(name, file, text), libraries, classes);
              Files.writeString(folder.resolve("main"), mainClass(name, classes, libraries));
            });
    return new Executable(
        name,
        ClassPaths.concat(List.of(entry.resolve("classes")), given),
        Files.readString(entry.resolve("main")));
  }

  /** As with {@code java FILE.java}, the file's name need not be that of its public class. */
  private static JavaFileObject source(String name, Path file, String text) {
    return new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
      @Override
      public String getName() {
        return name;
      }

      @Override
      public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
      }

      @Override
      public boolean isNameCompatible(String simpleName, JavaFileObject.Kind kind) {
        return kind == JavaFileObject.Kind.SOURCE && !simpleName.endsWith("-info");
      }
    };
  }

  private static void javac(String name, JavaFileObject source, List<Path> libraries, Path classes)
      throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      throw LaunchException.failed("compiling " + name + " needs a JDK, and this Java is not one");
    }
    List<String> options =
        List.of(
            "-d",
            classes.toString(),
            "-cp",
            ClassPaths.join(libraries),
            "-sourcepath",
            "",
            "-g",
            "-proc:none",
            "-nowarn");
    StringWriter errors = new StringWriter();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8)) {
      if (!compiler.getTask(errors, files, null, options, null, List.of(source)).call()) {
        if (lacksMpi(source, libraries)) {
          throw LaunchException.usage(MpiProgram.NEEDS_OPTION);
        }
        throw LaunchException.failed(
            name + " does not compile:\n" + errors.toString().stripTrailing());
      }
    }
  }

  private static boolean lacksMpi(JavaFileObject source, List<Path> libraries) throws IOException {
    try (URLClassLoader loader = new URLClassLoader(ClassPaths.urls(libraries))) {
      return IMPORTS_MPI.matcher(source.getCharContent(true)).find()
          && loader.findResource("mpi/MPI.class") == null;
    }
  }

  private static String mainClass(String name, Path classes, List<Path> libraries)
      throws IOException {
    URL[] urls = ClassPaths.urls(ClassPaths.concat(List.of(classes), libraries));
    List<String> runnable = new ArrayList<>();
    try (URLClassLoader loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())) {
      for (Path file : ClassPaths.files(classes)) {
        String path = classes.relativize(file).toString();
        Class<?> type =
            loader.loadClass(path.replace(File.separatorChar, '.').replaceFirst("\\.class$", ""));
        if (type.getEnclosingClass() == null && MainMethod.of(type).isPresent()) {
          if (Path.of(name).endsWith(type.getSimpleName() + ".java")) {
            return type.getName();
          }
          runnable.add(type.getName());
        }
      }
    } catch (ClassNotFoundException | LinkageError e) {
      throw LaunchException.failed("a class in " + name + " cannot be loaded: " + e);
    }
    if (runnable.size() != 1) {
      throw LaunchException.usage(
          runnable.isEmpty()
              ? name + " has no class with a public static void main(String[])"
              : name + " has a main method in each of " + runnable + "; name the file after one");
    }
    return runnable.get(0);
  }
}
