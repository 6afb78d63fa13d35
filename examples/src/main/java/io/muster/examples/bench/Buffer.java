package io.muster.examples.bench;

import io.muster.Slice;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;

/** An ordinary array of doubles, and a slice of it that is made once, outside the timed part. */
final class Buffer {
  final double[] values;
  final Slice slice;

  Buffer(int length) {
    values = new double[length];
    slice = Slice.of(values);
  }

  /** Returns a buffer that holds a rank's pattern. */
  static Buffer from(int rank, int length) {
    Buffer buffer = new Buffer(length);
    buffer.fill(rank);
    return buffer;
  }

  /**
   * Returns the test value for a rank and an index. The values are whole numbers, so their sums are
   * exact in any order.
   */
  static double pattern(int rank, int index) {
    return (rank + 1.0) * (index + 1.0);
  }

  /** Returns the sum of the patterns of the first so many ranks. */
  static double sum(int ranks, int index) {
    return ranks * (ranks + 1.0) / 2 * (index + 1.0);
  }

  void fill(int rank) {
    Arrays.setAll(values, index -> pattern(rank, index));
  }

  void clear() {
    Arrays.fill(values, 0);
  }

  void expect(IntToDoubleFunction expected) {
    for (int index = 0; index < values.length; index++) {
      expect(values[index], expected.applyAsDouble(index));
    }
  }

  static void expect(double actual, double expected) {
    if (actual != expected) {
      throw new IllegalStateException("wrong data: got " + actual + " instead of " + expected);
    }
  }

  static void expect(long actual, long expected) {
    if (actual != expected) {
      throw new IllegalStateException("wrong data: got " + actual + " instead of " + expected);
    }
  }
}
