package mpi;

import io.muster.mpi.core.Cartesian;
import io.muster.mpi.core.Contexts;

/** A communicator whose ranks form a grid, in which the last coordinate runs fastest. */
public final class CartComm extends Intracomm {
  CartComm() {}

  @Override
  CartComm blank() {
    return new CartComm();
  }

  @Override
  public CartComm clone() {
    return (CartComm) super.clone();
  }

  @Override
  public CartComm dup() throws MPIException {
    return (CartComm) super.dup();
  }

  @Override
  public CartComm iDup() throws MPIException {
    return (CartComm) super.iDup();
  }

  @Override
  public CartComm dupWithInfo(Info info) throws MPIException {
    return (CartComm) super.dupWithInfo(info);
  }

  private Cartesian grid() {
    return topology(Cartesian.class, "createCart");
  }

  /** Returns the grid's shape and the caller's place in it. */
  public CartParms getTopo() throws MPIException {
    int[] own = getCoords(getRank());
    return new CartParms(grid().dimensions(), grid().periodic(), own);
  }

  /** Returns the rank at some coordinates, which wrap around in a periodic dimension. */
  public int getRank(int[] coordinates) throws MPIException {
    return errors.call(() -> grid().rank(coordinates));
  }

  /** Returns a rank's coordinates. */
  public int[] getCoords(int rank) throws MPIException {
    return errors.call(() -> grid().coordinates(rank));
  }

  /** Returns the caller's peers when every rank sends so many steps along a dimension. */
  public ShiftParms shift(int dimension, int steps) throws MPIException {
    int rank = getRank();
    return errors.call(
        () ->
            new ShiftParms(
                Numbers.fromRank(grid().shifted(rank, dimension, -steps)),
                Numbers.fromRank(grid().shifted(rank, dimension, steps))));
  }

  /** Collective: cuts the grid into grids of the dimensions that remain. */
  public CartComm sub(boolean[] remain) throws MPIException {
    return construct(new CartComm(), from -> Contexts.subGrid(from, remain));
  }

  /** Returns the rank that the caller would have in such a grid, or {@link MPI#UNDEFINED}. */
  public int map(int[] sizes, boolean[] periodic) throws MPIException {
    return errors.call(
        () -> Numbers.orUndefined(Contexts.placeIn(context(), new Cartesian(sizes, periodic))));
  }

  /**
   * Replaces each 0 among the sizes, so that the grid has so many ranks and is as even as can be.
   */
  public static void createDims(int ranks, int[] sizes) throws MPIException {
    Errors.general().run(() -> Cartesian.chooseDimensions(ranks, sizes));
  }
}
