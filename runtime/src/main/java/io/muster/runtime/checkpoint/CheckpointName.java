package io.muster.runtime.checkpoint;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the names of one checkpoint's files begin with.
 *
 * @param serial grows with each checkpoint in a folder, so that no file is ever written twice
 * @param loop counts the program's loops, from 0
 */
public record CheckpointName(long serial, int loop, Position position) {
  static final String MANIFEST = ".manifest";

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

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%08d-loop%d-step%d%s",
        serial,
        loop,
        position.step(),
        position.finished() ? "-result" : "");
  }
}
