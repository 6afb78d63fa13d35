package mpi;

/** The shape of a Cartesian communicator, and the caller's place in it. */
public final class CartParms {
  private final int[] sizes;
  private final boolean[] periodic;
  private final int[] coordinates;

  CartParms(int[] sizes, boolean[] periodic, int[] coordinates) {
    this.sizes = sizes;
    this.periodic = periodic;
    this.coordinates = coordinates;
  }

  /** Returns the number of dimensions. */
  public int getDimCount() {
    return sizes.length;
  }

  /** Returns the number of ranks along a dimension. */
  public int getDim(int dimension) {
    return sizes[dimension];
  }

  /** Tells whether the two ends of a dimension are neighbours. */
  public boolean getPeriod(int dimension) {
    return periodic[dimension];
  }

  /** Returns the caller's coordinate along a dimension. */
  public int getCoord(int dimension) {
    return coordinates[dimension];
  }
}
