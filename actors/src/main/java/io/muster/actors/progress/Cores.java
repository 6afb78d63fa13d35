package io.muster.actors.progress;

import io.muster.actors.system.Cgroups;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;

/** How many cores the job's JVMs on one Linux machine have between them. */
public final class Cores {
  private static final String MASK = "Cpus_allowed:";

  private Cores() {}

  /** Returns the cores that this process may run on, as a hexadecimal mask. */
  public static String ownMask() {
    for (String line : Cgroups.linesOf(Path.of("/proc/self/status"))) {
      if (line.startsWith(MASK)) {
        return line.substring(MASK.length()).strip().replace(",", "");
      }
    }
    return BigInteger.ONE
        .shiftLeft(Runtime.getRuntime().availableProcessors())
        .subtract(BigInteger.ONE)
        .toString(16);
  }

  /**
   * Counts the cores of all the JVMs' masks together. A scheduler may pin each JVM to a core of its
   * own, so one JVM's count would be too low.
   */
  public static int sharedBy(List<String> masks) {
    return sharedBy(masks, Cgroups.own());
  }

  /**
   * Returns the number of cores in the union of the masks, or the cgroups' quota if that is lower.
   */
  static int sharedBy(List<String> masks, Cgroups cgroups) {
    BigInteger union = BigInteger.ZERO;
    for (String mask : masks) {
      union = union.or(new BigInteger(mask, 16));
    }
    return (int) Math.max(1, Math.min(union.bitCount(), cgroups.cores()));
  }
}
