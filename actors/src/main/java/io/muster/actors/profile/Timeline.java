package io.muster.actors.profile;

import java.util.Arrays;

/**
 * How one rank's time divides among {@value #BINS} equal bins. When time passes the last bin,
 * neighbours merge, so a job of any length takes the same memory.
 */
final class Timeline {
  static final int BINS = 128;
  private static final int FIRST_SHIFT = 20;

  /** What a time is spent on. Each row's time is a part of the time of the row before. */
  enum Row {
    RUNNING,
    IN_CALLS,
    WAITING
  }

  private final long originNanos;
  private final long[][] rows = new long[Row.values().length][BINS];
  private int shift = FIRST_SHIFT;

  Timeline(long originNanos) {
    this.originNanos = originNanos;
  }

  /** Counts a stretch that so many threads have spent. */
  void add(Row row, long fromNanos, long toNanos, int threads) {
    long to = toNanos - originNanos;
    while ((to >> shift) >= BINS) {
      widen();
    }
    for (long at = Math.max(0, fromNanos - originNanos); at < to; ) {
      int bin = (int) (at >> shift);
      long end = Math.min(to, (bin + 1L) << shift);
      rows[row.ordinal()][bin] += (end - at) * threads;
      at = end;
    }
  }

  private void widen() {
    shift++;
    for (long[] row : rows) {
      Arrays.setAll(row, bin -> bin < BINS / 2 ? row[2 * bin] + row[2 * bin + 1] : 0);
    }
  }

  long originNanos() {
    return originNanos;
  }

  long binNanos() {
    return 1L << shift;
  }

  long[] copyOf(Row row) {
    return rows[row.ordinal()].clone();
  }
}
