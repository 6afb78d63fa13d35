package io.muster.actors.checkpoint;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;

/** The command of a JVM that the launcher did not start. */
final class JavaCommand {
  private JavaCommand() {}

  /** Returns the main class and its arguments. The JVM has joined those with spaces. */
  static List<String> current() {
    String command = System.getProperty("sun.java.command", "");
    String classPath = System.getProperty("java.class.path", "");
    if (classPath.isEmpty()
        || !(command + " ").startsWith(classPath + " ")
        || !classPath.endsWith(".jar")) {
      return List.of(command.split(" ", -1));
    }
    // A jar's name changes with its version and its place, and the program stays the same.
    List<String> words =
        new ArrayList<>(List.of(command.substring(classPath.length()).split(" ", -1)));
    try (JarFile jar = new JarFile(classPath)) {
      words.set(0, jar.getManifest().getMainAttributes().getValue(Attributes.Name.MAIN_CLASS));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return words;
  }
}
