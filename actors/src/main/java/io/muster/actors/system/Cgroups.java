package io.muster.actors.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The control groups of a Linux process. A limit may be set on any group above its own, where a JVM
 * does not look.
 *
 * @param memberships the lines of the process's {@code cgroup} file
 */
public record Cgroups(List<String> memberships, Path mount) {
  public static Cgroups own() {
    return new Cgroups(linesOf(Path.of("/proc/self/cgroup")), Path.of("/sys/fs/cgroup"));
  }

  /** Returns the smallest CPU quota in whole cores, or {@link Long#MAX_VALUE}. */
  public long cores() {
    return smallest("cpu", Cgroups::quotaOf);
  }

  /** Returns the smallest memory limit, or {@link Long#MAX_VALUE}. */
  public long memoryBytes() {
    return smallest("memory", Cgroups::memoryOf);
  }

  private long smallest(String controller, ToLongFunction<Path> limitOf) {
    long smallest = Long.MAX_VALUE;
    for (String line : memberships) {
      String[] fields = line.split(":", 3);
      if (fields[1].isEmpty() || List.of(fields[1].split(",", -1)).contains(controller)) {
        Path top = mount.resolve(fields[1]);
        for (Path group = top.resolve(fields[2].substring(1));
            group != null && group.startsWith(top);
            group = group.getParent()) {
          smallest = Math.min(smallest, limitOf.applyAsLong(group));
        }
      }
    }
    return smallest;
  }

  /** Version 2 has quota and period in one file, and version 1 in two. */
  private static long quotaOf(Path group) {
    List<String> words = wordsOf(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us");
    return words.size() == 2 && Character.isDigit(words.get(0).charAt(0))
        ? Long.parseLong(words.get(0)) / Long.parseLong(words.get(1))
        : Long.MAX_VALUE;
  }

  private static long memoryOf(Path group) {
    List<String> words = wordsOf(group, "memory.max", "memory.limit_in_bytes");
    // No limit is written as "max", or as a number of 19 or 20 digits.
    return words.size() == 1 && words.get(0).matches("[0-9]{1,18}")
        ? Long.parseLong(words.get(0))
        : Long.MAX_VALUE;
  }

  private static List<String> wordsOf(Path group, String... files) {
    List<String> words = new ArrayList<>();
    for (String file : files) {
      for (String line : linesOf(group.resolve(file))) {
        words.addAll(List.of(line.split(" ", -1)));
      }
    }
    return words;
  }

  /**
   * Reads a file of the kernel's, which has no lines where it is missing or closed to this user.
   */
  public static List<String> linesOf(Path file) {
    try {
      return Files.exists(file) ? Files.readAllLines(file, ISO_8859_1) : List.of();
    } catch (IOException unreadable) {
      return List.of();
    }
  }
}
