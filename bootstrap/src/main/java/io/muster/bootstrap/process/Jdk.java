package io.muster.bootstrap.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The Java that a host runs its JVMs with.
 *
 * @param java the command's path on that host
 * @param release such as 17
 * @param hugePages whether the kernel gives transparent huge pages only to processes that ask
 */
public record Jdk(String java, int release, int cores, boolean hugePages, HostMemory memory) {
  private static final String HUGE_PAGES_FILE = "/sys/kernel/mm/transparent_hugepage/enabled";

  /** What that file contains if huge pages are given on request. */
  private static final String ON_REQUEST = "[madvise]";

  /** Returns the one that runs this code. */
  public static Jdk local() {
    return new Jdk(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        Runtime.version().feature(),
        Runtime.getRuntime().availableProcessors(),
        hasHugePages(),
        HostMemory.local());
  }

  private static boolean hasHugePages() {
    try {
      return Files.readString(Path.of(HUGE_PAGES_FILE)).contains(ON_REQUEST);
    } catch (IOException notLinux) {
      return false;
    }
  }
}
