package io.muster;

/**
 * The members of a communicator laid out in a Cartesian grid, from {@link Communicator#grid}. Ranks
 * are numbered in row-major order: the last coordinate runs fastest. Thread-safe.
 *
 * <p>Its collective calls and its halo exchanges are collectives of {@link #communicator}. A death,
 * a revocation of that communicator or an interrupt ends them as it ends any other. The local calls
 * go on working. Arrays are copied, both ways.
 */
public interface Grid extends AutoCloseable {
  /**
   * Local: returns the grid's own communicator. It has the same ranks in the same order as the one
   * that made the grid, and is as independent of that as a {@link Communicator#duplicate}.
   */
  Communicator communicator();

  /** Local: returns the number of ranks along each dimension. */
  int[] dimensions();

  /** Local: returns this rank's place in each dimension, from 0. */
  int[] coordinates();

  /**
   * Local: returns any rank's place in each dimension.
   *
   * @throws IllegalArgumentException for a rank that is no member
   */
  int[] coordinates(int rank);

  /**
   * Local: returns the rank at a place. A coordinate goes round in a periodic dimension; past any
   * other edge, the result is {@link Communicator#NO_RANK}.
   *
   * @throws IllegalArgumentException unless there is one coordinate for each dimension
   */
  int rank(int... coordinates);

  /**
   * Local: returns the rank so many places from this one along a dimension, or {@link
   * Communicator#NO_RANK} past an edge that is not periodic.
   *
   * @throws IllegalArgumentException if there is no such dimension
   */
  int neighbor(int dimension, int displacement);

  /**
   * Collective: returns an independent grid of the ranks that differ from this one only in the
   * dimensions to keep. Of a grid of two dimensions, {@code sub(false, true)} is this rank's row.
   *
   * @throws IllegalArgumentException unless there is one flag for each dimension
   * @throws MismatchException if members give different flags
   */
  Grid sub(boolean... keep);

  /**
   * Collective: plans the exchange that fills a block's ghost cells. The ranks' blocks together
   * form one array, and each lies in {@code array} within {@code width} ghost cells on every side.
   * A run sets each ghost cell to the cell of the whole array that lies in its place, at faces,
   * edges and corners alike. Ghost cells past an edge that is not periodic are never written.
   *
   * <p>Blocks may differ in size, and be thinner than {@code width} or empty. {@code array} is free
   * except during a run; meanwhile its inner cells may be read.
   *
   * <p>Each run is a collective of {@link #communicator}, so all members make their runs and their
   * other collectives in one order. It waits only for the neighbours.
   *
   * @param sizes the row-major sizes of {@code array}, ghost cells included
   * @throws IllegalArgumentException unless there is one size for each dimension, each at least
   *     twice {@code width}, and their product is the length of a slice that can be written
   * @throws MismatchException on every member, if any differ in width or element type, or the faces
   *     of two neighbours differ in size; the grid stays usable
   */
  Exchange halo(Slice array, int[] sizes, int width);

  /**
   * Local and idempotent: closes {@link #communicator}, and with it the halo exchanges. Throws
   * nothing.
   */
  @Override
  void close();
}
