package io.muster.examples;

import io.muster.Communicator;

/**
 * One rank's consecutive share of some items. Shares differ by at most one item.
 *
 * @param start the first item
 * @param length the number of items, which is 0 for some ranks if there are fewer items than ranks
 */
public record Block(int start, int length) {
  /** Returns the calling rank's share. */
  public static Block of(int items, Communicator world) {
    return of(items, world.rank(), world.size());
  }

  /** Returns any rank's share. */
  public static Block of(int items, int rank, int ranks) {
    int start = (int) ((long) items * rank / ranks);
    int end = (int) ((long) items * (rank + 1) / ranks);
    return new Block(start, end - start);
  }

  /** Returns every rank's length, as the collectives with counts take them. */
  public static int[] lengths(int items, int ranks) {
    int[] lengths = new int[ranks];
    for (int rank = 0; rank < ranks; rank++) {
      lengths[rank] = of(items, rank, ranks).length();
    }
    return lengths;
  }

  public int end() {
    return start + length;
  }

  public boolean contains(int item) {
    return item >= start && item < end();
  }
}
