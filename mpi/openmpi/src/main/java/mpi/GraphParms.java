package mpi;

/** The graph that was given to {@link Intracomm#createGraph}. */
public final class GraphParms {
  private final int[] index;
  private final int[] edges;

  GraphParms(int[] index, int[] edges) {
    this.index = index;
    this.edges = edges;
  }

  /** Returns the number of nodes. */
  public int getIndexCount() {
    return index.length;
  }

  /** Returns how many edges leave the nodes 0 to {@code node}. */
  public int getIndex(int node) {
    return index[node];
  }

  /** Returns the number of edges. */
  public int getEdgeCount() {
    return edges.length;
  }

  /** Returns the node that an edge leads to. */
  public int getEdge(int edge) {
    return edges[edge];
  }
}
