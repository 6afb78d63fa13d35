package io.muster.runtime.data;

import java.util.Arrays;

/** Maps a view's elements to positions in the span it was cut from. Immutable. */
sealed interface Layout {
  int length();

  /** Returns one more than the highest position. */
  long reach();

  int position(int index);

  /** Returns how many elements from {@code index} on lie side by side. */
  int run(int index);

  boolean overlapsItself();

  /**
   * Returns how many runs as long as the one from {@code index} on begin {@link #stride} apart,
   * that one included. A copy takes them in one loop, without asking for each position.
   */
  default int repeats(int index) {
    return 1;
  }

  default int stride() {
    return 0;
  }

  static int checkedLength(long length) {
    if (length > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("a slice holds under 2^31 elements, not " + length);
    }
    return (int) length;
  }

  record Strided(int blocks, int blockLength, int stride) implements Layout {
    public Strided {
      if (blocks < 0 || blockLength < 0 || stride < 0) {
        throw new IllegalArgumentException(
            "strided(%d, %d, %d) has a negative argument".formatted(blocks, blockLength, stride));
      }
      checkedLength((long) blocks * blockLength);
    }

    @Override
    public int length() {
      return blocks * blockLength;
    }

    @Override
    public long reach() {
      return length() == 0 ? 0 : (long) (blocks - 1) * stride + blockLength;
    }

    @Override
    public int position(int index) {
      return index / blockLength * stride + index % blockLength;
    }

    @Override
    public int run(int index) {
      return blockLength - index % blockLength;
    }

    @Override
    public int repeats(int index) {
      return index % blockLength == 0 ? blocks - index / blockLength : 1;
    }

    @Override
    public boolean overlapsItself() {
      return blocks > 1 && stride < blockLength;
    }
  }

  /** Block i starts at position {@code offsets[i]} and at index {@code starts[i]}. */
  record Indexed(int[] offsets, int[] starts, long reach, boolean overlapsItself)
      implements Layout {

    static Indexed of(int[] offsets, int[] lengths) {
      if (offsets.length != lengths.length) {
        throw new IllegalArgumentException(
            "indexed() got %d offsets but %d lengths".formatted(offsets.length, lengths.length));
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
              "block %d of indexed() has offset %d and length %d".formatted(i, offset, length));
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
      return new Indexed(
          Arrays.copyOf(kept, blocks), Arrays.copyOf(starts, blocks + 1), reach, overlaps);
    }

    @Override
    public int length() {
      return starts[offsets.length];
    }

    @Override
    public int position(int index) {
      int block = block(index);
      return offsets[block] + index - starts[block];
    }

    @Override
    public int run(int index) {
      return starts[block(index) + 1] - index;
    }

    private int block(int index) {
      int found = Arrays.binarySearch(starts, index);
      return found >= 0 ? found : -found - 2;
    }
  }

  /**
   * Nested loops, the outermost first, around one run. No two elements share a position, and there
   * is at least one element and one loop.
   */
  record Loops(int[] counts, int[] strides, int runLength, int length) implements Layout {
    @Override
    public long reach() {
      return position(length - 1) + 1L;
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
    public boolean overlapsItself() {
      return false;
    }

    /** Joins the loops that continue each other, so that runs are as long as can be. */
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
  }

  /** A layout cut from another, from the index {@code offset} of that one on. */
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
      return outer.position(offset + inner.position(index));
    }

    @Override
    public int run(int index) {
      return Math.min(inner.run(index), outer.run(offset + inner.position(index)));
    }

    @Override
    public int repeats(int index) {
      int at = offset + inner.position(index);
      return Math.max(1, Math.min(outer.repeats(at), inner.run(index) / outer.run(at)));
    }

    @Override
    public int stride() {
      return outer.stride();
    }

    @Override
    public boolean overlapsItself() {
      return outer.overlapsItself() || inner.overlapsItself();
    }
  }
}
