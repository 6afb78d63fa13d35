package io.muster.mpi.core;

import io.muster.mpi.core.Transfer.Started;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The collectives in which a rank exchanges blocks with its neighbours in a topology. */
public final class Neighbourhood {
  private final Context hidden;
  private final int[] sources;
  private final int[] destinations;
  private final boolean grid;

  /** {@code hidden} is a duplicate of the communicator that nothing else uses. */
  public Neighbourhood(Context hidden) {
    this.hidden = hidden;
    int rank = hidden.rank();
    Topology topology = hidden.topology();
    grid = topology instanceof Cartesian;
    if (topology instanceof Cartesian cartesian) {
      sources =
          IntStream.range(0, 2 * cartesian.dimensions().length)
              .map(side -> cartesian.shifted(rank, side / 2, side % 2 == 0 ? -1 : 1))
              .toArray();
      destinations = sources;
    } else if (topology instanceof Graph graph) {
      sources = graph.neighbours(rank);
      destinations = sources;
    } else if (topology instanceof DistributedGraph graph) {
      sources = graph.sources();
      destinations = graph.destinations();
    } else {
      throw ErrorClass.TOPOLOGY.error("the communicator has no topology");
    }
  }

  /**
   * Starts to send one block to each destination and to receive one from each source.
   *
   * <p>In a periodic dimension of one or two ranks, the same rank is the neighbour on both sides.
   * So a grid's messages are tagged with the side that they leave by, and arrive on the other.
   */
  public Started exchange(IntFunction<Data> data, IntFunction<Data> into) {
    Legs legs = new Legs();
    for (int block = 0; block < sources.length; block++) {
      legs.receive(into.apply(block), sources[block], grid ? block ^ 1 : 0);
    }
    for (int block = 0; block < destinations.length; block++) {
      legs.send(data.apply(block), destinations[block], grid ? block : 0);
    }
    return legs.start(hidden);
  }
}
