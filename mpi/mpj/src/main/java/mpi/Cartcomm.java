package mpi;

import io.muster.Communicator;
import io.muster.mpi.core.Cartesian;
import io.muster.mpi.core.Context;
import io.muster.mpi.core.Contexts;
import java.util.Objects;

/** A communicator whose ranks lie in a grid. The last coordinate runs fastest. */
public class Cartcomm extends Intracomm {
  /** What MPJ Express's {@code Shift} gives beyond an edge, where MPI has {@code PROC_NULL}. */
  private static final int BEYOND_EDGE = -1;

  private final Cartesian grid;

  Cartcomm(Context context) {
    super(context);
    grid = (Cartesian) Objects.requireNonNull(context.topology());
  }

  /**
   * Replaces each 0, so that the product is {@code ranks} and the new numbers are close together.
   */
  public static void Dims_create(int ranks, int[] dims) throws MPIException {
    Calls.run(() -> Cartesian.chooseDimensions(ranks, dims));
  }

  @Override
  Comm wrap(Context duplicate) {
    return new Cartcomm(duplicate);
  }

  @Override
  int peer(int rank) {
    return rank == BEYOND_EDGE ? Communicator.NO_RANK : super.peer(rank);
  }

  @Override
  public int Topo_test() throws MPIException {
    return MPI.CART;
  }

  public CartParms Get() throws MPIException {
    return new CartParms(grid.dimensions(), grid.periodic(), grid.coordinates(Rank()));
  }

  /** Coordinates wrap around in a periodic dimension. */
  public int Rank(int[] coords) throws MPIException {
    return Calls.get(() -> grid.rank(coords));
  }

  public int[] Coords(int rank) throws MPIException {
    return Calls.get(() -> grid.coordinates(rank));
  }

  /** A neighbour beyond an edge is -1, which this communicator takes as {@link MPI#PROC_NULL}. */
  public ShiftParms Shift(int dimension, int steps) throws MPIException {
    return new ShiftParms(neighbour(dimension, -steps), neighbour(dimension, steps));
  }

  private int neighbour(int dimension, int steps) {
    int rank = Calls.get(() -> grid.shifted(Rank(), dimension, steps));
    return rank == Communicator.NO_RANK ? BEYOND_EDGE : rank;
  }

  /** Collective: cuts the grid into grids of the dimensions that remain. */
  public Cartcomm Sub(boolean[] remain) throws MPIException {
    return Calls.get(() -> new Cartcomm(Contexts.subGrid(context(), remain)));
  }

  /** Returns the rank that this one would have in that grid, or {@link MPI#UNDEFINED}. */
  public int Map(int[] dims, boolean[] periods) throws MPIException {
    return Calls.get(() -> Contexts.placeIn(context(), new Cartesian(dims, periods)));
  }
}
