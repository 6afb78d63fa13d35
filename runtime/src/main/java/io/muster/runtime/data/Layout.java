package io.muster.runtime.data;

import java.util.Arrays;

/**
 * Maps a view's elements to positions in the span it was cut from. Immutable.
 *
 * <p>A <em>run</em> is a stretch of elements that lie side by side. A copy moves long runs in bulk.
 * Short runs are quicker element by element, so a layout that has them lists its elements'
 * positions in a {@link #table}.
 */
sealed interface Layout permits Loops, Layout.Indexed, Layout.Nested {
  /** Up to this length of run, the checks of a bulk move cost more than the elements do. */
  int SHORT_RUN = 8;

  int length();

  /** Returns one more than the highest position. */
  long reach();

  int position(int index);

  /** Returns how many elements from {@code index} on lie side by side. */
  int run(int index);

  boolean overlapsItself();

  /**
   * Returns how many runs of equal length follow each other at a distance of {@link #stride},
   * starting with the run from {@code index} on. A copy moves them in one loop, without asking for
   * each position.
   */
  default int repeats(int index) {
    return 1;
  }

  default int stride() {
    return 0;
  }

  /**
   * Returns a table of positions, which is empty if the runs are long. For each n below {@code
   * tabled(index)}, the element {@code index + n} lies as far from the element {@code index} as
   * {@code table[slot(index) + n]} does from {@code table[slot(index)]}.
   */
  int[] table();

  int slot(int index);

  /** Returns how many elements from {@code index} on the table covers, if it is not empty. */
  int tabled(int index);

  static int checkedLength(long length) {
    if (length > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("a slice holds under 2^31 elements, not " + length);
    }
    return (int) length;
  }

  /**
   * A layout of blocks, in which block i starts at position {@code offsets[i]}. If the blocks are
   * short, the table lists the position of every element.
   */
  record Indexed(int[] offsets, Starts starts, int[] table, long reach, boolean overlapsItself)
      implements Layout {

    static Indexed of(int[] offsets, int[] lengths) {
      if (offsets.length != lengths.length) {
        throw new IllegalArgumentException(
            "indexed() got %s offsets but %s lengths".formatted(offsets.length, lengths.length));
      }
      int[] kept = new int[offsets.length];
      int[] starts = new int[offsets.length + 1];
      long[] sorted = new long[offsets.length];
      int blocks = 0;
      for (int i = 0; i < offsets.length; i++) {
        int offset = offsets[i];
        int length = lengths[i];
        if (offset < 0 || length < 0) {
          throw new IllegalArgumentException(
              "block %s of indexed() has offset %s and length %s".formatted(i, offset, length));
        }
        if (length > 0) {
          kept[blocks] = offset;
          sorted[blocks] = (long) offset << 32 | length;
          starts[blocks + 1] = checkedLength((long) starts[blocks] + length);
          blocks++;
        }
      }
      Arrays.sort(sorted, 0, blocks);
      long reach = 0;
      boolean overlaps = false;
      for (int i = 0; i < blocks; i++) {
        long offset = sorted[i] >> 32;
        overlaps |= offset < reach;
        reach = Math.max(reach, offset + (int) sorted[i]);
      }
      kept = Arrays.copyOf(kept, blocks);
      Starts blockStarts = new Starts(Arrays.copyOf(starts, blocks + 1));
      return new Indexed(kept, blockStarts, tableOf(kept, blockStarts), reach, overlaps);
    }

    private static int[] tableOf(int[] offsets, Starts starts) {
      if (starts.length() == offsets.length) {
        return offsets;
      }
      int[] table =
          new int[starts.length() > (long) SHORT_RUN * offsets.length ? 0 : starts.length()];
      for (int index = 0, block = 0; index < table.length; index++) {
        block += index == starts.of(block + 1) ? 1 : 0;
        table[index] = offsets[block] + index - starts.of(block);
      }
      return table;
    }

    @Override
    public int length() {
      return starts.length();
    }

    @Override
    public int position(int index) {
      if (table.length > 0) {
        return table[index];
      }
      int block = starts.blockAt(index);
      return offsets[block] + index - starts.of(block);
    }

    @Override
    public int run(int index) {
      return starts.of(starts.blockAt(index) + 1) - index;
    }

    @Override
    public int slot(int index) {
      return index;
    }

    @Override
    public int tabled(int index) {
      return table.length - index;
    }
  }

  /**
   * A layout within a layout. {@code inner} selects among the elements of {@code outer}, counting
   * from {@code offset}.
   */
  record Nested(Layout outer, int offset, Layout inner) implements Layout {
    @Override
    public int length() {
      return inner.length();
    }

    @Override
    public long reach() {
      return outer.reach();
    }

    @Override
    public int position(int index) {
      return outer.position(outerIndex(index));
    }

    @Override
    public int run(int index) {
      return Math.min(inner.run(index), outer.run(outerIndex(index)));
    }

    @Override
    public int repeats(int index) {
      int at = outerIndex(index);
      return Math.max(1, Math.min(outer.repeats(at), inner.run(index) / outer.run(at)));
    }

    @Override
    public int stride() {
      return outer.stride();
    }

    @Override
    public int[] table() {
      return outer.table();
    }

    @Override
    public int slot(int index) {
      return outer.slot(outerIndex(index));
    }

    @Override
    public int tabled(int index) {
      return Math.min(inner.run(index), outer.tabled(outerIndex(index)));
    }

    @Override
    public boolean overlapsItself() {
      return outer.overlapsItself() || inner.overlapsItself();
    }

    private int outerIndex(int index) {
      return offset + inner.position(index);
    }
  }
}
