package mpi;

import io.muster.mpi.core.Context;
import io.muster.mpi.core.Contexts;
import io.muster.mpi.core.Graph;
import java.util.Objects;

/** A communicator whose ranks are the nodes of a graph. */
public class Graphcomm extends Intracomm {
  private final Graph graph;

  Graphcomm(Context context) {
    super(context);
    graph = (Graph) Objects.requireNonNull(context.topology());
  }

  @Override
  Comm wrap(Context duplicate) {
    return new Graphcomm(duplicate);
  }

  @Override
  public int Topo_test() throws MPIException {
    return MPI.GRAPH;
  }

  public GraphParms Get() throws MPIException {
    GraphParms parameters = new GraphParms();
    parameters.index = graph.index();
    parameters.edges = graph.edges();
    return parameters;
  }

  public int[] Neighbours(int rank) throws MPIException {
    return Calls.get(() -> graph.neighbours(rank));
  }

  /** Returns the rank that this one would have in that graph, or {@link MPI#UNDEFINED}. */
  public int Map(int[] index, int[] edges) throws MPIException {
    return Calls.get(() -> Contexts.placeIn(context(), new Graph(index, edges)));
  }
}
