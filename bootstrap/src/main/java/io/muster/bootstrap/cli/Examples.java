package io.muster.bootstrap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.program.ClassPaths;
import io.muster.bootstrap.program.Executable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;

/** The examples and the benchmark, which come in jars of their own that the script names. */
record Examples(List<Path> classPath) {
  private static final String PROPERTY = "io.muster.examples";
  private static final String INDEX = "META-INF/muster/examples";

  record Example(String name, String mainClass, String description) {}

  static Examples locate() throws IOException {
    String given = System.getProperty(PROPERTY);
    List<Path> classPath = given == null ? List.of() : ClassPaths.parse(given);
    if (classPath.isEmpty()) {
      throw LaunchException.failed("the examples are missing; start Muster by its `muster` script");
    }
    return new Examples(classPath);
  }

  List<Example> list() throws IOException {
    try (URLClassLoader loader = new URLClassLoader(ClassPaths.urls(classPath));
        InputStream index = loader.getResourceAsStream(INDEX)) {
      if (index == null) {
        throw LaunchException.failed(ClassPaths.join(classPath) + " has no " + INDEX);
      }
      return new String(index.readAllBytes(), UTF_8)
          .lines()
          .map(line -> line.split("\t", 3))
          .filter(fields -> fields.length == 3)
          .map(fields -> new Example(fields[0], fields[1], fields[2]))
          .toList();
    }
  }

  Executable executable(String name, String mainClass) {
    return new Executable(name, classPath, mainClass);
  }
}
