package io.muster.actors.progress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How many cores the job's JVMs on one Linux machine have between them. */
public final class Cores {
  private static final String MASK = "Cpus_allowed:";

  private Cores() {}

  /** Returns the cores that this process may run on, as a hexadecimal mask. */
  public static String ownMask() {
    for (String line : linesOf(Path.of("/proc/self/status"))) {
      if (line.startsWith(MASK)) {
        return line.substring(MASK.length()).strip().replace(",", "");
      }
    }
    return BigInteger.ONE
        .shiftLeft(Runtime.getRuntime().availableProcessors())
        .subtract(BigInteger.ONE)
        .toString(16);
  }

  /** A scheduler may pin each JVM to a core of its own, so one JVM's count says nothing. */
  public static int sharedBy(List<String> masks) {
    return sharedBy(masks, linesOf(Path.of("/proc/self/cgroup")), Path.of("/sys/fs/cgroup"));
  }

  /** Takes the union of the masks, or the smallest quota on the way up from this cgroup. */
  static int sharedBy(List<String> masks, List<String> cgroups, Path mount) {
    BigInteger union = BigInteger.ZERO;
    for (String mask : masks) {
      union = union.or(new BigInteger(mask, 16));
    }
    long cores = union.bitCount();
    for (String line : cgroups) {
      String[] fields = line.split(":", 3);
      if (fields[1].isEmpty() || List.of(fields[1].split(",", -1)).contains("cpu")) {
        Path top = mount.resolve(fields[1]);
        for (Path group = top.resolve(fields[2].substring(1));
            group != null && group.startsWith(top);
            group = group.getParent()) {
          cores = Math.min(cores, quotaOf(group));
        }
      }
    }
    return (int) Math.max(1, cores);
  }

  /** Version 2 has quota and period in one file, and version 1 in two. */
  private static long quotaOf(Path group) {
    List<String> words = new ArrayList<>();
    for (String file : List.of("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")) {
      linesOf(group.resolve(file)).forEach(line -> words.addAll(List.of(line.split(" ", -1))));
    }
    return words.size() == 2 && Character.isDigit(words.get(0).charAt(0))
        ? Long.parseLong(words.get(0)) / Long.parseLong(words.get(1))
        : Long.MAX_VALUE;
  }

  private static List<String> linesOf(Path file) {
    try {
      return Files.exists(file) ? Files.readAllLines(file, ISO_8859_1) : List.of();
    } catch (IOException unreadable) {
      return List.of();
    }
  }
}
