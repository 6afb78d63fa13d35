package io.muster.runtime.grid;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * How one dimension of an array is divided among the places of a grid, and where each place's ghost
 * cells come from. An index counts from a block's first ghost cell.
 */
final class Axis {
  /** Where each place's cells begin in the whole array, then the length of that. */
  private final long[] starts;

  private final int width;
  private final boolean periodic;

  /**
   * A run of ghost cells. They are copied from index {@code from} of the block at place {@code
   * owner}, to index {@code to} of the block that needs them.
   */
  record Segment(int owner, int from, int to, int length) {}

  Axis(int[] lengths, int width, boolean periodic) {
    this.starts = new long[lengths.length + 1];
    for (int place = 0; place < lengths.length; place++) {
      starts[place + 1] = starts[place] + lengths[place];
    }
    this.width = width;
    this.periodic = periodic && total() > 0;
  }

  private long total() {
    return starts[starts.length - 1];
  }

  int length(int place) {
    return (int) (starts[place + 1] - starts[place]);
  }

  /** Returns how many of the ghost cells before a block lie within the array. */
  int ghostsBefore(int place) {
    return periodic ? width : (int) Math.min(width, starts[place]);
  }

  int ghostsAfter(int place) {
    return periodic ? width : (int) Math.min(width, total() - starts[place + 1]);
  }

  /**
   * Returns where a block's ghost cells come from. If blocks are thinner than the halo, one side
   * takes cells from several, and in a periodic dimension it may take one block's cells twice.
   */
  List<Segment> ghostsOf(int place) {
    List<Segment> segments = new ArrayList<>();
    addSegments(place, starts[place] - ghostsBefore(place), starts[place], segments);
    addSegments(place, starts[place + 1], starts[place + 1] + ghostsAfter(place), segments);
    return segments;
  }

  private void addSegments(int place, long first, long end, List<Segment> segments) {
    for (long cell = first; cell < end; ) {
      long source = Math.floorMod(cell, total());
      int owner = ownerOf(source);
      int length = (int) Math.min(end - cell, starts[owner + 1] - source);
      segments.add(
          new Segment(
              owner,
              (int) (source - starts[owner]) + width,
              (int) (cell - starts[place]) + width,
              length));
      cell += length;
    }
  }

  private int ownerOf(long cell) {
    int found = Arrays.binarySearch(starts, cell);
    int owner = found >= 0 ? found : -found - 2;
    while (length(owner) == 0) {
      owner++;
    }
    return owner;
  }
}
