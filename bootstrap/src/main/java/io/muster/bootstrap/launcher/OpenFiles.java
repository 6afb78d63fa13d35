package io.muster.bootstrap.launcher;

import io.muster.actors.system.Cgroups;
import io.muster.bootstrap.process.LaunchException;
import java.io.File;
import java.nio.file.Path;

/**
 * Refuses a job for which the launcher has too few file descriptors. A JVM that has none left
 * cannot load its own libraries or list its children, so it could not even end the job in order.
 */
final class OpenFiles {
  /** For the launcher's ports, its files and the libraries that it has yet to load. */
  private static final int SPARE = 16;

  /** A child's three pipes and its line. */
  private static final int PER_CHILD = 4;

  /** A child takes more pipes while it starts, which only so many do at the same moment. */
  private static final int PER_START = 6;

  private static final int MAX_STARTING = 32;

  private static final String LIMIT_LINE = "Max open files";

  private OpenFiles() {}

  /** Throws {@link LaunchException} unless there is room for so many JVMs and ssh connections. */
  static void check(int children) {
    String[] open = new File("/proc/self/fd").list();
    long limit = limit();
    long forChildren =
        (long) PER_CHILD * children + (long) PER_START * Math.min(children, MAX_STARTING);
    long needed = open == null ? 0 : open.length + SPARE + forChildren;
    if (needed > limit) {
      throw LaunchException.failed(
          "this job needs up to %s open files, but the limit is %s; raise it with ulimit -n, or put several ranks in each JVM with --ranks-per-jvm"
              .formatted(needed, limit));
    }
  }

  private static long limit() {
    try {
      for (String line : Cgroups.linesOf(Path.of("/proc/self/limits"))) {
        if (line.startsWith(LIMIT_LINE)) {
          return Long.parseLong(line.substring(LIMIT_LINE.length()).strip().split(" +", 2)[0]);
        }
      }
      return Long.MAX_VALUE;
    } catch (NumberFormatException unknown) {
      return Long.MAX_VALUE;
    }
  }
}
