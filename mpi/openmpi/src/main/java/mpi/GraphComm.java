package mpi;

import io.muster.mpi.core.Contexts;
import io.muster.mpi.core.DistributedGraph;
import io.muster.mpi.core.Graph;

/** A communicator whose ranks form a graph, which is either known to all or distributed. */
public final class GraphComm extends Intracomm {
  GraphComm() {}

  @Override
  GraphComm blank() {
    return new GraphComm();
  }

  @Override
  public GraphComm clone() {
    return (GraphComm) super.clone();
  }

  @Override
  public GraphComm dup() throws MPIException {
    return (GraphComm) super.dup();
  }

  @Override
  public GraphComm iDup() throws MPIException {
    return (GraphComm) super.iDup();
  }

  @Override
  public GraphComm dupWithInfo(Info info) throws MPIException {
    return (GraphComm) super.dupWithInfo(info);
  }

  private Graph graph() {
    return topology(Graph.class, "createGraph");
  }

  /** Returns the graph that was given to {@link #createGraph}. */
  public GraphParms getDims() throws MPIException {
    return errors.call(() -> new GraphParms(graph().index(), graph().edges()));
  }

  /** Returns a rank's neighbours in the graph that was given to {@link #createGraph}. */
  public int[] getNeighbors(int rank) throws MPIException {
    return errors.call(() -> graph().neighbours(rank));
  }

  /** Returns the caller's edges in a distributed graph. */
  public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
    DistributedGraph own = errors.call(() -> topology(DistributedGraph.class, "createDistGraph"));
    return new DistGraphNeighbors(
        own.sources(),
        own.sourceWeights(),
        own.destinations(),
        own.destinationWeights(),
        own.weighted());
  }

  /** Returns the rank that the caller would have in such a graph, or {@link MPI#UNDEFINED}. */
  public int map(int[] index, int[] edges) throws MPIException {
    return errors.call(
        () -> Numbers.orUndefined(Contexts.placeIn(context(), new Graph(index, edges))));
  }
}
