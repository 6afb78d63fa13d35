package io.muster.runtime.grid;

import io.muster.Communicator;
import java.util.Arrays;
import java.util.stream.IntStream;

/** How ranks are numbered in a Cartesian grid: in row-major order. Immutable. */
public final class Topology {
  private final int[] dimensions;
  private final boolean[] periodic;

  private Topology(int[] dimensions, boolean[] periodic) {
    this.dimensions = dimensions;
    this.periodic = periodic;
  }

  /** Chooses the dimensions that are given as 0, as equal as can be and the largest first. */
  public static Topology of(int ranks, int[] given, boolean[] periodic) {
    int[] dimensions = given.clone();
    if (periodic.length != dimensions.length) {
      throw new IllegalArgumentException(
          "a grid has %s dimensions but %s periodic flags"
              .formatted(dimensions.length, periodic.length));
    }
    int left = ranks;
    for (int size : dimensions) {
      if (size < 0 || (size > 0 && left % size != 0)) {
        throw misfit(ranks, given);
      }
      left /= Math.max(1, size);
    }
    int[] chosen = new int[(int) Arrays.stream(dimensions).filter(size -> size == 0).count()];
    if (!factor(left, left, chosen, 0)) {
      throw misfit(ranks, given);
    }
    for (int d = 0, next = 0; d < dimensions.length; d++) {
      dimensions[d] = dimensions[d] == 0 ? chosen[next++] : dimensions[d];
    }
    return new Topology(dimensions, periodic.clone());
  }

  private static IllegalArgumentException misfit(int ranks, int[] given) {
    return new IllegalArgumentException(
        "%s ranks do not fill a grid of %s".formatted(ranks, Arrays.toString(given)));
  }

  /**
   * Splits a product into descending factors, from {@code index} on. It tries the smallest
   * candidate first, which makes the factors as equal as they can be.
   */
  private static boolean factor(int product, int atMost, int[] factors, int index) {
    if (index == factors.length) {
      return product == 1;
    }
    for (int f = Math.min(2, product); f <= Math.min(atMost, product); f++) {
      factors[index] = f;
      if (product % f == 0 && factor(product / f, f, factors, index + 1)) {
        return true;
      }
    }
    return false;
  }

  public int[] dimensions() {
    return dimensions.clone();
  }

  boolean isPeriodic(int dimension) {
    return periodic[dimension];
  }

  public int[] coordinates(int rank) {
    int[] coordinates = new int[dimensions.length];
    for (int d = dimensions.length - 1, rest = rank; d >= 0; d--) {
      coordinates[d] = rest % dimensions[d];
      rest /= dimensions[d];
    }
    return coordinates;
  }

  public int rank(int[] coordinates) {
    checkCount(coordinates.length, "coordinates");
    int rank = 0;
    for (int d = 0; d < dimensions.length; d++) {
      int place = Math.floorMod(coordinates[d], dimensions[d]);
      if (place != coordinates[d] && !periodic[d]) {
        return Communicator.NO_RANK;
      }
      rank = rank * dimensions[d] + place;
    }
    return rank;
  }

  public int neighbor(int rank, int dimension, int displacement) {
    if (dimension < 0 || dimension >= dimensions.length) {
      throw new IllegalArgumentException(
          "a grid of %s has no dimension %s".formatted(this, dimension));
    }
    int[] coordinates = coordinates(rank);
    // A sum that overflows is negative, and so past the edge as it should be.
    coordinates[dimension] +=
        periodic[dimension] ? displacement % dimensions[dimension] : displacement;
    return rank(coordinates);
  }

  /** Returns the grid of the dimensions to keep. */
  public Topology sub(boolean[] keep) {
    checkCount(keep.length, "flags");
    int[] kept = IntStream.range(0, keep.length).filter(d -> keep[d]).toArray();
    boolean[] flags = new boolean[kept.length];
    for (int i = 0; i < kept.length; i++) {
      flags[i] = periodic[kept[i]];
    }
    return new Topology(Arrays.stream(kept).map(d -> dimensions[d]).toArray(), flags);
  }

  /** Returns the first of the ranks that differ from this one only in the dimensions to keep. */
  public int firstOfSub(int rank, boolean[] keep) {
    int[] coordinates = coordinates(rank);
    Arrays.setAll(coordinates, d -> keep[d] ? 0 : coordinates[d]);
    return rank(coordinates);
  }

  void checkCount(int count, String what) {
    if (count != dimensions.length) {
      throw new IllegalArgumentException(
          "a grid of %s needs %s %s, not %s".formatted(this, dimensions.length, what, count));
    }
  }

  /** Returns a number that differs between grids, for members to compare. */
  public int fingerprint() {
    int hash = 1;
    for (int d = 0; d < dimensions.length; d++) {
      hash = hash * 1_000_003 + 2 * dimensions[d] + (periodic[d] ? 1 : 0);
    }
    return hash;
  }

  @Override
  public String toString() {
    return Arrays.toString(dimensions);
  }
}
