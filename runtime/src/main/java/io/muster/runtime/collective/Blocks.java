package io.muster.runtime.collective;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How a span divides into one block for each rank, in rank order. */
public final class Blocks {
  private final int ranks;
  private final int total;
  private final int @Nullable [] starts;

  private Blocks(int ranks, int total, int @Nullable [] starts) {
    this.ranks = ranks;
    this.total = total;
    this.starts = starts;
  }

  /** Blocks whose lengths differ by one at most. */
  public static Blocks even(int ranks, int total) {
    return new Blocks(ranks, total, null);
  }

  /** Blocks of the given lengths, which must add up to {@code total}. */
  public static Blocks counted(int ranks, int[] counts, int total) {
    if (counts.length != ranks) {
      throw new IllegalArgumentException(
          "expected one count for each of %s ranks, but got %s".formatted(ranks, counts.length));
    }
    int[] starts = new int[ranks + 1];
    long sum = 0;
    for (int rank = 0; rank < ranks; rank++) {
      int count = counts[rank];
      if (count < 0) {
        throw new IllegalArgumentException("the count for rank %s is %s".formatted(rank, count));
      }
      sum += count;
      starts[rank + 1] = (int) sum;
    }
    if (sum != total) {
      throw new IllegalArgumentException(
          "the counts add up to %s, but the slice has %s elements".formatted(sum, total));
    }
    return new Blocks(ranks, total, starts);
  }

  public int start(int rank) {
    return starts != null ? starts[rank] : (int) ((long) total * rank / ranks);
  }

  public int count(int rank) {
    return start(rank + 1) - start(rank);
  }

  int longest() {
    int longest = (int) ((total + ranks - 1L) / ranks);
    for (int rank = 0; starts != null && rank < ranks; rank++) {
      longest = Math.max(longest, count(rank));
    }
    return longest;
  }

  int total() {
    return total;
  }

  /**
   * Returns the total length of so many blocks from {@code first} on. After the last block comes
   * block 0.
   */
  int across(int first, int blocks) {
    return first + blocks <= ranks
        ? start(first + blocks) - start(first)
        : total - start(first) + start(first + blocks - ranks);
  }

  public int[] counts() {
    int[] counts = new int[ranks];
    Arrays.setAll(counts, this::count);
    return counts;
  }
}
