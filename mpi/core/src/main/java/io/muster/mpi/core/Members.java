package io.muster.mpi.core;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** What MPI calls a group: some ranks of the world, in an order. Immutable. */
public final class Members {
  /** The rank of a process that is no member. */
  public static final int NONE = -1;

  public static final Members EMPTY = new Members(new int[0]);

  /** How two groups or two communicators compare. */
  public enum Likeness {
    IDENTICAL,
    CONGRUENT,
    SIMILAR,
    UNEQUAL
  }

  private final int[] worldRanks;
  private final Map<Integer, Integer> ranks = new HashMap<>();

  Members(int[] worldRanks) {
    this.worldRanks = worldRanks;
    for (int rank = 0; rank < worldRanks.length; rank++) {
      if (ranks.put(worldRanks[rank], rank) != null) {
        throw ErrorClass.RANK.error("a group cannot hold a rank twice");
      }
    }
  }

  private static Members of(IntStream worldRanks) {
    return new Members(worldRanks.toArray());
  }

  public int size() {
    return worldRanks.length;
  }

  /** Returns a process's rank here, or {@link #NONE}. */
  public int rankOf(int worldRank) {
    return ranks.getOrDefault(worldRank, NONE);
  }

  public int worldRank(int rank) {
    if (rank < 0 || rank >= worldRanks.length) {
      throw ErrorClass.RANK.error("a group of %s has no rank %s", worldRanks.length, rank);
    }
    return worldRanks[rank];
  }

  int[] worldRanks() {
    return worldRanks.clone();
  }

  /** Returns the rank in {@code other} of this group's member, or {@link #NONE}. */
  public int translate(int rank, Members other) {
    return other.rankOf(worldRank(rank));
  }

  public Likeness compare(Members other) {
    return Arrays.equals(worldRanks, other.worldRanks)
        ? Likeness.IDENTICAL
        : ranks.keySet().equals(other.ranks.keySet()) ? Likeness.SIMILAR : Likeness.UNEQUAL;
  }

  public Members union(Members other) {
    return of(
        IntStream.concat(Arrays.stream(worldRanks), Arrays.stream(other.worldRanks)).distinct());
  }

  public Members intersection(Members other) {
    return of(Arrays.stream(worldRanks).filter(other.ranks::containsKey));
  }

  public Members difference(Members other) {
    return of(Arrays.stream(worldRanks).filter(rank -> !other.ranks.containsKey(rank)));
  }

  public Members include(int[] chosen) {
    return of(Arrays.stream(chosen).map(this::worldRank));
  }

  public Members exclude(int[] chosen) {
    return difference(include(chosen));
  }

  /** Lists the ranks of some ranges, each of which is a first rank, a last one and a stride. */
  public int[] ranksIn(int[][] ranges) {
    IntStream.Builder listed = IntStream.builder();
    for (int[] range : ranges) {
      if (range.length < 3 || range[2] == 0) {
        throw ErrorClass.ARG.error(
            "a range is a first rank, a last one and a stride, not %s", Arrays.toString(range));
      }
      for (long rank = range[0];
          range[2] > 0 ? rank <= range[1] : rank >= range[1];
          rank += range[2]) {
        worldRank((int) rank);
        listed.add((int) rank);
      }
    }
    return listed.build().toArray();
  }
}
