package io.muster.mpi.core;

import io.muster.Communicator;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A grid of ranks, in which the last coordinate runs fastest. */
public final class Cartesian implements Topology {
  private final int[] dimensions;
  private final boolean[] periodic;
  private final int size;

  public Cartesian(int[] dimensions, boolean[] periodic) {
    long product = 1;
    for (int dimension : dimensions) {
      product *= dimension;
      if (dimension < 1 || product > Integer.MAX_VALUE || periodic.length < dimensions.length) {
        throw ErrorClass.DIMS.error(
            "there is no grid of %s with periods %s",
            Arrays.toString(dimensions), Arrays.toString(periodic));
      }
    }
    this.dimensions = dimensions.clone();
    this.periodic = Arrays.copyOf(periodic, dimensions.length);
    this.size = (int) product;
  }

  /**
   * Replaces each 0, so that the product is {@code ranks} and the new numbers are close together.
   */
  public static void chooseDimensions(int ranks, int[] dimensions) {
    int left = ranks;
    for (int dimension : dimensions) {
      left = dimension == 0 ? left : dimension > 0 && left % dimension == 0 ? left / dimension : 0;
    }
    int[] chosen = new int[(int) Arrays.stream(dimensions).filter(given -> given == 0).count()];
    if (left < 1 || !factor(left, left, chosen, 0)) {
      throw ErrorClass.DIMS.error(
          "no grid of %s ranks has the dimensions %s", ranks, Arrays.toString(dimensions));
    }
    for (int d = 0, next = 0; d < dimensions.length; d++) {
      dimensions[d] = dimensions[d] == 0 ? chosen[next++] : dimensions[d];
    }
  }

  /**
   * Splits {@code product} into the factors from index {@code at} on, and tells whether it can. The
   * factors never rise, and each is as small as the later ones allow.
   */
  private static boolean factor(int product, int atMost, int[] factors, int at) {
    if (at == factors.length) {
      return product == 1;
    }
    for (long first = 1; first <= Math.min(product, atMost); first++) {
      if (product % first == 0 && factor((int) (product / first), (int) first, factors, at + 1)) {
        factors[at] = (int) first;
        return true;
      }
    }
    return false;
  }

  @Override
  public int size() {
    return size;
  }

  public int[] dimensions() {
    return dimensions.clone();
  }

  public boolean[] periodic() {
    return periodic.clone();
  }

  public int[] coordinates(int rank) {
    if (rank < 0 || rank >= size) {
      throw ErrorClass.RANK.error("a grid of %s has no rank %s", size, rank);
    }
    int[] coordinates = new int[dimensions.length];
    for (int d = dimensions.length - 1, left = rank; d >= 0; left /= dimensions[d--]) {
      coordinates[d] = left % dimensions[d];
    }
    return coordinates;
  }

  /** Coordinates wrap around in a periodic dimension. */
  public int rank(int[] coordinates) {
    int rank = coordinates.length < dimensions.length ? Communicator.NO_RANK : find(coordinates);
    if (rank == Communicator.NO_RANK) {
      throw ErrorClass.ARG.error(
          "%s lies outside a grid of %s",
          Arrays.toString(coordinates), Arrays.toString(dimensions));
    }
    return rank;
  }

  private int find(int[] coordinates) {
    int rank = 0;
    for (int d = 0; d < dimensions.length; d++) {
      if (!periodic[d] && (coordinates[d] < 0 || coordinates[d] >= dimensions[d])) {
        return Communicator.NO_RANK;
      }
      rank = rank * dimensions[d] + Math.floorMod(coordinates[d], dimensions[d]);
    }
    return rank;
  }

  /**
   * Returns the rank that lies {@code steps} away along a dimension, or {@link
   * Communicator#NO_RANK} beyond an edge.
   */
  public int shifted(int rank, int dimension, int steps) {
    if (dimension < 0 || dimension >= dimensions.length) {
      throw ErrorClass.DIMS.error(
          "a grid of %s dimensions has no %s", dimensions.length, dimension);
    }
    int[] coordinates = coordinates(rank);
    coordinates[dimension] += periodic[dimension] ? steps % dimensions[dimension] : steps;
    return find(coordinates);
  }

  /** Returns the grid of the dimensions that remain. */
  Cartesian keep(boolean[] remain) {
    if (remain.length < dimensions.length) {
      throw ErrorClass.DIMS.error("say for each of %s dimensions if it remains", dimensions.length);
    }
    int[] kept = IntStream.range(0, dimensions.length).filter(d -> remain[d]).toArray();
    boolean[] periods = new boolean[kept.length];
    for (int d = 0; d < kept.length; d++) {
      periods[d] = periodic[kept[d]];
    }
    return new Cartesian(Arrays.stream(kept).map(d -> dimensions[d]).toArray(), periods);
  }

  /** Returns the lowest rank that differs from this one only in the dimensions that remain. */
  int corner(int rank, boolean[] remain) {
    int[] coordinates = coordinates(rank);
    for (int d = 0; d < coordinates.length; d++) {
      coordinates[d] = remain[d] ? 0 : coordinates[d];
    }
    return find(coordinates);
  }
}
