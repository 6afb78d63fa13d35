package io.muster.runtime.data;

/**
 * Where each of some blocks starts when they are laid end to end, and which block holds an element.
 * No block is empty. Immutable.
 */
final class Starts {
  /** The index of each block's first element, followed by the total length. */
  private final int[] starts;

  /**
   * Speeds up {@link #blockAt}. Entry k is the block that holds element {@code k << shift}, and the
   * last entry is the last block. There are at most two entries for each block, and a search looks
   * only at the blocks between two entries.
   */
  private final int[] landmarks;

  private final int shift;

  Starts(int[] starts) {
    this.starts = starts;
    int blocks = starts.length - 1;
    shift = blocks == 0 ? 0 : 31 - Integer.numberOfLeadingZeros(length() / blocks);
    landmarks = new int[((length() - 1) >> shift) + 2];
    for (int k = 0, block = 0; k < landmarks.length - 1; k++) {
      while (starts[block + 1] <= k << shift) {
        block++;
      }
      landmarks[k] = block;
    }
    landmarks[landmarks.length - 1] = blocks - 1;
  }

  int length() {
    return starts[starts.length - 1];
  }

  /** Returns the index of a block's first element. The block after the last starts at the end. */
  int of(int block) {
    return starts[block];
  }

  int blockAt(int index) {
    int low = landmarks[index >> shift];
    for (int high = landmarks[(index >> shift) + 1]; starts[low + 1] <= index; ) {
      int middle = (low + high + 1) >>> 1;
      if (starts[middle] <= index) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
}
