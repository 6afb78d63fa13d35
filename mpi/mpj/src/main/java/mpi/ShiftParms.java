package mpi;

/** A rank's two neighbours along one dimension of a grid. Beyond an edge, a neighbour is -1. */
public class ShiftParms {
  public int rank_source;
  public int rank_dest;

  ShiftParms(int source, int destination) {
    rank_source = source;
    rank_dest = destination;
  }
}
