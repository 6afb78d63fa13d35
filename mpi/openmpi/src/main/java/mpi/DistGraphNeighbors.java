package mpi;

/** The edges that enter and leave the caller's node of a distributed graph. */
public final class DistGraphNeighbors {
  private final int[] sources;
  private final int[] sourceWeights;
  private final int[] destinations;
  private final int[] destinationWeights;
  private final boolean weighted;

  DistGraphNeighbors(
      int[] sources,
      int[] sourceWeights,
      int[] destinations,
      int[] destinationWeights,
      boolean weighted) {
    this.sources = sources;
    this.sourceWeights = sourceWeights;
    this.destinations = destinations;
    this.destinationWeights = destinationWeights;
    this.weighted = weighted;
  }

  /** Returns the number of edges that enter. */
  public int getInDegree() {
    return sources.length;
  }

  /** Returns the number of edges that leave. */
  public int getOutDegree() {
    return destinations.length;
  }

  /** Tells whether the graph was given weights. If not, each weight is 1. */
  public boolean isWeighted() {
    return weighted;
  }

  /** Returns the rank that an entering edge comes from. */
  public int getSource(int edge) {
    return sources[edge];
  }

  /** Returns the weight of an entering edge. */
  public int getSourceWeight(int edge) {
    return sourceWeights[edge];
  }

  /** Returns the rank that a leaving edge leads to. */
  public int getDestination(int edge) {
    return destinations[edge];
  }

  /** Returns the weight of a leaving edge. */
  public int getDestinationWeight(int edge) {
    return destinationWeights[edge];
  }
}
