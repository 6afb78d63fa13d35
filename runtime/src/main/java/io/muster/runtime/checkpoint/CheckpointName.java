package io.muster.runtime.checkpoint;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the names of one checkpoint's files begin with.
 *
 * @param serial grows with each checkpoint in a folder, so that no file is ever written twice
 * @param loop numbers the loops of a job in the order that they began, from 0
 */
public record CheckpointName(long serial, int loop, Position position) {
  static final String MANIFEST = ".manifest";

  /** A dead job may have begun a checkpoint under the serial of another. */
  static final Comparator<CheckpointName> NEWEST_FIRST =
      Comparator.comparingLong(CheckpointName::serial)
          .thenComparingInt(CheckpointName::loop)
          .thenComparingLong(name -> name.position().step())
          .thenComparing(name -> name.position().finished())
          .reversed();

  private static final Pattern FILE =
      Pattern.compile(
          "(\\d{8,18})-loop(\\d{1,9})-step(\\d{1,18})(-result)?\\.(manifest|draft|rank\\d+)");

  /** Returns null for a file that is no part of a checkpoint. */
  static @Nullable CheckpointName ofFile(String file) {
    Matcher name = FILE.matcher(file);
    return name.matches()
        ? new CheckpointName(
            Long.parseLong(name.group(1)),
            Integer.parseInt(name.group(2)),
            new Position(Long.parseLong(name.group(3)), name.group(4) != null))
        : null;
  }

  public String manifest() {
    return this + MANIFEST;
  }

  String draft() {
    return this + ".draft";
  }

  String part(int rank) {
    return this + ".rank" + rank;
  }

  /** Returns the files of a whole checkpoint. */
  List<String> files(int ranks) {
    List<String> files = new ArrayList<>(List.of(manifest()));
    for (int rank = 0; rank < ranks; rank++) {
      files.add(part(rank));
    }
    return files;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%08d-loop%s-step%s%s",
        serial,
        loop,
        position.step(),
        position.finished() ? "-result" : "");
  }
}
