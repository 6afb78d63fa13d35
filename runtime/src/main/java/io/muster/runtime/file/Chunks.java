package io.muster.runtime.file;

/**
 * Cuts an array into boxes that each lie in one piece in its file: some whole rows, or planes, or
 * whatever fits. So what a rank has of a chunk is a box too.
 */
final class Chunks {
  private final long[] shape;

  /**
   * The dimension that is cut. A chunk covers one index of each earlier dimension, {@link #step}
   * indexes of this one, and all of each later one.
   */
  private final int cut;

  private final long step;
  private final long pieces;
  private final long count;
  private final int maxElements;

  Chunks(long[] shape, int limit) {
    this.shape = shape;
    int dimension = shape.length - 1;
    long inner = 1;
    while (dimension > 0 && shape[dimension] > 0 && shape[dimension] <= limit / inner) {
      inner *= shape[dimension--];
    }
    cut = dimension;
    long size = shape.length == 0 ? 1 : shape[cut];
    pieces = divideUp(size, limit / inner);
    step = divideUp(size, Math.max(1, pieces));
    long chunks = pieces;
    for (int d = 0; d < cut; d++) {
      chunks *= shape[d];
    }
    count = chunks;
    maxElements = (int) (step * inner);
  }

  static long divideUp(long dividend, long divisor) {
    return (dividend + divisor - 1) / divisor;
  }

  long count() {
    return count;
  }

  int maxElements() {
    return maxElements;
  }

  /** Chunks are numbered in the order of the file. */
  ArrayBox get(long number) {
    long[] start = new long[shape.length];
    int[] lengths = new int[shape.length];
    long rest = number / pieces;
    for (int d = shape.length - 1; d >= 0; d--) {
      if (d > cut) {
        lengths[d] = (int) shape[d];
      } else if (d == cut) {
        start[d] = number % pieces * step;
        lengths[d] = (int) Math.min(step, shape[d] - start[d]);
      } else {
        start[d] = rest % shape[d];
        lengths[d] = 1;
        rest /= shape[d];
      }
    }
    return new ArrayBox(shape, start, lengths);
  }
}
