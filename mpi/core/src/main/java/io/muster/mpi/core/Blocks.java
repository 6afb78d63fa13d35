package io.muster.mpi.core;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One block of data for each rank, as a collective gathers or scatters them. */
public final class Blocks {
  private final Data place;
  private final int count;
  private final int @Nullable [] counts;
  private final int @Nullable [] displacements;

  private Blocks(Data place, int count, int @Nullable [] counts, int @Nullable [] displacements) {
    this.place = place;
    this.count = count;
    this.counts = counts;
    this.displacements = displacements;
  }

  /** Describes blocks of {@code count} items each, end to end. */
  public static Blocks equal(@Nullable Object storage, int offset, int count, TypeMap type) {
    return new Blocks(Data.of(storage, offset, count, type), count, null, null);
  }

  /** Displacements count the type's extent. If they are null, the blocks lie end to end. */
  public static Blocks varying(
      @Nullable Object storage,
      int offset,
      int[] counts,
      int @Nullable [] displacements,
      TypeMap type) {
    return varying(Data.of(storage, offset, 0, type), counts, displacements);
  }

  public static Blocks varying(Data place, int[] counts, int @Nullable [] displacements) {
    return new Blocks(place, 0, counts, displacements);
  }

  public static Blocks equal(Data place, int count) {
    return new Blocks(place, count, null, null);
  }

  public TypeMap type() {
    return place.type();
  }

  /** Returns the block of one rank. */
  public Data of(int rank) {
    if (counts == null) {
      return place.items((long) rank * count, count);
    }
    check(counts, rank + 1);
    long first = displacements != null ? displacements[rank] : total(counts, rank);
    return place.items(first, counts[rank]);
  }

  /** Returns the blocks of all ranks, in rank order, as one piece of data. */
  public Data all(int ranks) {
    if (counts == null) {
      return place.items(0, Data.toLength((long) ranks * count));
    }
    check(counts, ranks);
    boolean endToEnd = true;
    long next = 0;
    for (int rank = 0; rank < ranks; next += counts[rank++]) {
      endToEnd &= displacements == null || counts[rank] == 0 || displacements[rank] == next;
    }
    return endToEnd || displacements == null
        ? place.items(0, Data.toLength(next))
        : place.as(1, type().indexed(Arrays.copyOf(counts, ranks), displacements, type().extent()));
  }

  /** Returns each block's length in wire elements, or null for blocks that {@code equal} made. */
  int @Nullable [] lengths(int ranks) {
    return counts == null ? null : place.lengthsOf(counts, ranks);
  }

  private void check(int[] given, int ranks) {
    if (given.length < ranks || (displacements != null && displacements.length < ranks)) {
      throw ErrorClass.ARG.error("the call needs a count and a displacement for %s ranks", ranks);
    }
    for (int rank = 0; rank < ranks; rank++) {
      if (given[rank] < 0) {
        throw ErrorClass.COUNT.error("the count for rank %s is %s", rank, given[rank]);
      }
    }
  }

  private static long total(int[] counts, int ranks) {
    return Arrays.stream(counts, 0, ranks).asLongStream().sum();
  }
}
