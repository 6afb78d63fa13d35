package io.muster.runtime.data;

import java.util.Arrays;

/**
 * The layout of a box or of strided blocks: nested loops, the outermost first, around one run.
 * There is at least one loop. Immutable.
 *
 * <p>The pattern of positions repeats, so a short table serves the whole layout. The innermost
 * loops together make one <em>tile</em>. The table lists that tile in full, and then as many turns
 * of the next loop as fit.
 */
final class Loops implements Layout {
  static final int TABLE_LENGTH = 512;

  private static final int[] NO_TABLE = {};

  private final int[] counts;
  private final int[] strides;
  private final int runLength;
  private final int length;
  private final int[] table;
  private final int tileLength;

  /** The number of elements in all turns of the loop that repeats the tile. */
  private final int sweepLength;

  private Loops(int[] counts, int[] strides, int runLength, int length) {
    this.counts = counts;
    this.strides = strides;
    this.runLength = runLength;
    this.length = length;
    int loop = counts.length - 1;
    int tile = runLength;
    while (loop > 0 && tile * counts[loop] <= TABLE_LENGTH / 2) {
      tile *= counts[loop--];
    }
    tileLength = tile;
    sweepLength = tile * counts[loop];
    table =
        runLength > SHORT_RUN || length <= runLength
            ? NO_TABLE
            : firstPositions(Math.min(sweepLength, TABLE_LENGTH));
  }

  static Loops strided(int blocks, int blockLength, int stride) {
    if (blocks < 0 || blockLength < 0 || stride < 0) {
      throw new IllegalArgumentException(
          "strided(%s, %s, %s) has a negative argument".formatted(blocks, blockLength, stride));
    }
    int length = Layout.checkedLength((long) blocks * blockLength);
    return stride == blockLength
        ? new Loops(new int[] {1}, new int[] {0}, length, length)
        : new Loops(new int[] {blocks}, new int[] {stride}, blockLength, length);
  }

  /**
   * Makes a layout, and merges the loops that continue each other, so that runs are as long as
   * possible. There must be at least one element, and no two elements may share a position.
   */
  static Loops of(int[] counts, int[] strides) {
    int[] keptCounts = new int[counts.length + 1];
    int[] keptStrides = new int[counts.length + 1];
    int kept = 0;
    int length = 1;
    for (int loop = 0; loop < counts.length; loop++) {
      length *= counts[loop];
      if (counts[loop] > 1) {
        boolean joins = kept > 0 && keptStrides[kept - 1] == (long) counts[loop] * strides[loop];
        kept += joins ? 0 : 1;
        keptCounts[kept - 1] = counts[loop] * (joins ? keptCounts[kept - 1] : 1);
        keptStrides[kept - 1] = strides[loop];
      }
    }
    int runLength = kept > 0 && keptStrides[kept - 1] == 1 ? keptCounts[--kept] : 1;
    if (kept == 0) {
      keptCounts[kept++] = 1;
    }
    return new Loops(
        Arrays.copyOf(keptCounts, kept), Arrays.copyOf(keptStrides, kept), runLength, length);
  }

  /**
   * Returns the positions of the first elements. Each turn of a loop lies one stride after the turn
   * before it.
   */
  private int[] firstPositions(int count) {
    int[] positions = new int[count];
    int n = 0;
    for (; n < runLength; n++) {
      positions[n] = n;
    }
    for (int loop = counts.length - 1; n < count; loop--) {
      int turn = n;
      for (int end = Math.min(count, turn * counts[loop]); n < end; n++) {
        positions[n] = positions[n - turn] + strides[loop];
      }
    }
    return positions;
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public long reach() {
    long reach = runLength;
    for (int loop = 0; loop < counts.length; loop++) {
      reach += (counts[loop] - 1L) * strides[loop];
    }
    return length == 0 ? 0 : reach;
  }

  @Override
  public int position(int index) {
    int position = index % runLength;
    int rest = index / runLength;
    for (int loop = counts.length - 1; loop > 0; loop--) {
      position += rest % counts[loop] * strides[loop];
      rest /= counts[loop];
    }
    return position + rest * strides[0];
  }

  @Override
  public int run(int index) {
    return runLength - index % runLength;
  }

  @Override
  public int repeats(int index) {
    int innermost = counts[counts.length - 1];
    return index % runLength == 0 ? innermost - index / runLength % innermost : 1;
  }

  @Override
  public int stride() {
    return strides[strides.length - 1];
  }

  @Override
  public int[] table() {
    return table;
  }

  @Override
  public int slot(int index) {
    return index % tileLength;
  }

  @Override
  public int tabled(int index) {
    return Math.min(table.length - slot(index), sweepLength - index % sweepLength);
  }

  /** Only strided blocks can overlap, and they have a single loop. */
  @Override
  public boolean overlapsItself() {
    return counts.length == 1 && counts[0] > 1 && strides[0] < runLength;
  }
}
