package io.muster.mpi.core;

import java.util.Arrays;

/**
 * A graph of ranks. Rank r's neighbours are the edges from {@code index[r - 1]} to {@code
 * index[r]}.
 */
public final class Graph implements Topology {
  private final int[] index;
  private final int[] edges;

  public Graph(int[] index, int[] edges) {
    int end = 0;
    for (int next : index) {
      if (next < end || next > edges.length) {
        throw ErrorClass.ARG.error(
            "the index %s must rise, to at most %s edges", Arrays.toString(index), edges.length);
      }
      end = next;
    }
    this.index = index.clone();
    this.edges = Arrays.copyOf(edges, end);
    Arrays.stream(this.edges).forEach(this::check);
  }

  @Override
  public int size() {
    return index.length;
  }

  public int[] index() {
    return index.clone();
  }

  public int[] edges() {
    return edges.clone();
  }

  public int[] neighbours(int rank) {
    check(rank);
    return Arrays.copyOfRange(edges, rank == 0 ? 0 : index[rank - 1], index[rank]);
  }

  private void check(int rank) {
    if (rank < 0 || rank >= index.length) {
      throw ErrorClass.RANK.error("a graph of %s has no rank %s", index.length, rank);
    }
  }
}
