package io.muster.bootstrap.process;

import java.nio.file.Path;

/**
 * The Java that a host runs its JVMs with.
 *
 * @param java the command's path on that host
 * @param release such as 17
 */
public record Jdk(String java, int release, int cores) {
  /** Returns the launcher's own. */
  public static Jdk local() {
    return new Jdk(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        Runtime.version().feature(),
        Runtime.getRuntime().availableProcessors());
  }
}
