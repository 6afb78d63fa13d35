package io.muster.bootstrap.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.cache.CacheKey;
import io.muster.bootstrap.launched.MainMethod;
import io.muster.bootstrap.launched.MpiProgram;
import io.muster.bootstrap.process.LaunchException;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/**
 * Compiles a source file, and the others that it uses, once for the whole job and again only when
 * one of them changes.
 *
 * <p>Which other files the program uses is known only after a compilation. So the first entry in
 * the cache is named after the main file alone, and lists the other files that the compiler read,
 * with their fingerprints. If any of those has changed, the present fingerprints give the name of a
 * second entry, which has a list of its own, and so on.
 */
final class SourceFile {
  private static final int KEPT = 256;
  private static final String CLASSES = "classes";
  private static final String MAIN = "main";
  private static final String INPUTS = "inputs";
  private static final Pattern IMPORTS_MPI =
      Pattern.compile("\\bimport\\s+(static\\s+)?mpi\\.[A-Z*]");

  private final String name;
  private final Path file;
  private final String text;
  private final List<Path> libraries;
  private final List<String> options;

  private SourceFile(String name, Path file, List<Path> given, List<String> options)
      throws IOException {
    this.name = name;
    this.file = Objects.requireNonNull(file.getParent()).toRealPath().resolve(file.getFileName());
    this.options = options;
    text = SourceTree.read(file);
    libraries = ClassPaths.concat(ClassPaths.muster(), given);
  }

  /** {@code options} are further ones for {@code javac}. */
  static Executable compile(
      String name, Path file, List<Path> given, List<String> options, Cache cache)
      throws IOException, InterruptedException {
    Path entry = new SourceFile(name, file, given, options).entry(cache);
    return new Executable(
        name,
        ClassPaths.concat(List.of(entry.resolve(CLASSES)), given),
        Files.readString(entry.resolve(MAIN)));
  }

  private Path entry(Cache cache) throws IOException, InterruptedException {
    CacheKey key = new CacheKey().jdk().text(file.toString()).text(text).text(options.toString());
    for (Path library : libraries) {
      key.stamps(ClassPaths.files(library));
    }
    while (true) {
      String entryName = key.name();
      Path entry = cache.entry("programs", entryName, KEPT, this::compileInto);
      key = new CacheKey().text(entryName);
      boolean current = true;
      for (String input : Files.readAllLines(entry.resolve(INPUTS))) {
        String[] fingerprintAndUri = input.split(" ", 2);
        String now = SourceTree.fingerprint(Path.of(URI.create(fingerprintAndUri[1])));
        current &= now.equals(fingerprintAndUri[0]);
        key.text(now);
      }
      if (current) {
        return entry;
      }
    }
  }

  private void compileInto(Path entry) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      throw LaunchException.failed("compiling " + name + " needs a JDK, and this Java is not one");
    }
    Path classes = Files.createDirectory(entry.resolve(CLASSES));
    List<String> all = new ArrayList<>(options);
    Collections.addAll(all, "-d", classes.toString(), "-cp", ClassPaths.join(libraries));
    Collections.addAll(all, "-Xprefer:source", "-g", "-proc:none", "-nowarn");
    StringWriter errors = new StringWriter();
    try (SourceTree tree =
        new SourceTree(compiler.getStandardFileManager(null, null, UTF_8), name, file, text)) {
      if (!compiler.getTask(errors, tree, null, all, null, List.of(tree.main())).call()) {
        throw lacksMpi()
            ? LaunchException.usage(MpiProgram.NEEDS_OPTION)
            : LaunchException.failed(
                name + " does not compile:\n" + errors.toString().stripTrailing());
      }
      Files.writeString(entry.resolve(MAIN), mainClass(tree.mainClasses(), classes));
      Files.write(
          entry.resolve(INPUTS),
          tree.seen().entrySet().stream()
              .map(input -> input.getValue() + " " + input.getKey().toUri())
              .toList());
    } catch (IllegalArgumentException e) {
      throw LaunchException.usage("javac does not take " + options + ": " + e.getMessage());
    }
  }

  private boolean lacksMpi() throws IOException {
    try (URLClassLoader loader = new URLClassLoader(ClassPaths.urls(libraries))) {
      return IMPORTS_MPI.matcher(text).find() && loader.findResource("mpi/MPI.class") == null;
    }
  }

  private String mainClass(Set<String> candidates, Path classes) throws IOException {
    URL[] urls = ClassPaths.urls(ClassPaths.concat(List.of(classes), libraries));
    List<String> runnable = new ArrayList<>();
    try (URLClassLoader loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())) {
      for (String type : new TreeSet<>(candidates)) {
        if (mayBeMain(type, loader)) {
          if (file.endsWith(type.substring(type.lastIndexOf('.') + 1) + ".java")) {
            return type;
          }
          runnable.add(type);
        }
      }
    }
    if (runnable.size() != 1) {
      throw LaunchException.usage(
          runnable.isEmpty()
              ? name + " has no class with a public static void main(String[])"
              : name + " has a main method in each of " + runnable + "; name the file after one");
    }
    return runnable.get(0);
  }

  private boolean mayBeMain(String className, ClassLoader loader) {
    try {
      Class<?> type = loader.loadClass(className);
      return type.getEnclosingClass() == null && MainMethod.of(type).isPresent();
    } catch (ClassNotFoundException | LinkageError e) {
      if (options.isEmpty()) {
        throw LaunchException.failed("a class in " + name + " cannot be loaded: " + e);
      }
      // It needs a module or a preview feature that only the ranks' JVMs have, so any top-level
      // class may be the main class.
      return !className.contains("$");
    }
  }
}
