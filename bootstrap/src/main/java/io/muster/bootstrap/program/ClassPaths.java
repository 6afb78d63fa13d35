package io.muster.bootstrap.program;

import io.muster.bootstrap.process.LaunchException;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads class paths as the {@code java} command does, into absolute paths that exist. */
public final class ClassPaths {
  private static final int MAX_FILES = 100_000;

  private ClassPaths() {}

  /** Returns the launcher's own: Muster and its libraries. */
  public static List<Path> muster() throws IOException {
    return parse(System.getProperty("java.class.path"));
  }

  public static List<Path> parse(String text) throws IOException {
    Set<Path> entries = new LinkedHashSet<>();
    for (String part : text.split(File.pathSeparator, -1)) {
      Path path = Path.of(part).toAbsolutePath();
      Path parent = path.getParent();
      if (path.endsWith("*") && parent != null && Files.isDirectory(parent)) {
        try (Stream<Path> files = Files.list(parent)) {
          files.filter(ClassPaths::isJar).sorted().forEach(entries::add);
        }
      } else if (Files.exists(path)) {
        entries.add(path);
      }
    }
    return List.copyOf(entries);
  }

  static boolean isJar(Path path) {
    return path.toString().toLowerCase(Locale.ROOT).endsWith(".jar");
  }

  public static String join(Collection<?> entries) {
    return entries.stream().map(Object::toString).collect(Collectors.joining(File.pathSeparator));
  }

  public static URL[] urls(List<Path> entries) throws IOException {
    URL[] urls = new URL[entries.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = entries.get(i).toUri().toURL();
    }
    return urls;
  }

  /** Returns both, in order, without repeats. */
  public static List<Path> concat(List<Path> first, List<Path> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }

  /** Adds what the jars' manifests refer to, which a JVM finds only beside the jar. */
  public static List<Path> withManifestEntries(List<Path> classPath) throws IOException {
    Set<Path> all = new LinkedHashSet<>();
    for (Path entry : classPath) {
      follow(entry, all);
    }
    return new ArrayList<>(all);
  }

  private static void follow(Path entry, Set<Path> all) throws IOException {
    if (!Files.exists(entry) || !all.add(entry) || Files.isDirectory(entry)) {
      return;
    }
    for (String name : attribute(entry, Attributes.Name.CLASS_PATH).orElse("").split(" ", -1)) {
      try {
        URI uri = entry.toUri().resolve(name);
        if (!name.isEmpty() && "file".equals(uri.getScheme())) {
          follow(Path.of(uri), all);
        }
      } catch (IllegalArgumentException expected) {
        // The JVM skips a malformed entry too.
      }
    }
  }

  static Optional<String> attribute(Path jar, Attributes.Name name) {
    try (JarFile file = new JarFile(jar.toFile(), false)) {
      Manifest manifest = file.getManifest();
      return Optional.ofNullable(manifest).map(found -> found.getMainAttributes().getValue(name));
    } catch (IOException e) {
      throw LaunchException.usage("cannot read " + jar + " as a jar: " + e.getMessage());
    }
  }

  /** Returns, in a fixed order, the files under a folder, or the jar itself. */
  public static List<Path> files(Path entry) throws IOException {
    try (Stream<Path> tree = Files.walk(entry, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> files = tree.filter(Files::isRegularFile).limit(MAX_FILES + 1).sorted().toList();
      if (files.size() > MAX_FILES) {
        throw LaunchException.usage(
            "%s holds over %s files; put only the program's classes on the class path"
                .formatted(entry, MAX_FILES));
      }
      return files;
    }
  }
}
