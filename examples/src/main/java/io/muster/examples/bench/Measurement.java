package io.muster.examples.bench;

import java.util.Arrays;

/**
 * The figures of one case.
 *
 * @param bytes the size, or 0 for a benchmark that has none
 * @param batch the operations in one sample
 * @param allocatedBytes for each operation, or NaN if unknown
 */
record Measurement(
    String name,
    int bytes,
    double medianNanos,
    double p99Nanos,
    int samples,
    int batch,
    double allocatedBytes) {

  /** Summarizes the first {@code count} samples, each the time of one batch. Sorts them. */
  static Measurement of(
      String name, int bytes, long[] nanos, int count, int batch, double allocatedBytes) {
    Arrays.sort(nanos, 0, count);
    double median = (nanos[(count - 1) / 2] + nanos[count / 2]) / 2.0;
    double p99 = (double) nanos[(int) ((99L * count + 99) / 100) - 1];
    return new Measurement(name, bytes, median / batch, p99 / batch, count, batch, allocatedBytes);
  }

  /** Keeps the larger of each figure from two ranks. */
  Measurement worst(Measurement other) {
    return new Measurement(
        name,
        bytes,
        Math.max(medianNanos, other.medianNanos),
        Math.max(p99Nanos, other.p99Nanos),
        samples,
        Math.max(batch, other.batch),
        Math.max(allocatedBytes, other.allocatedBytes));
  }
}
