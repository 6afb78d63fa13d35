package io.muster.examples.heat;

import static io.muster.Communicator.NO_RANK;

import io.muster.Communicator;
import io.muster.Slice;
import io.muster.examples.Block;

/**
 * One rank's columns of a square plate, row after row, inside a border one cell wide. The border
 * holds the neighbours' nearest columns, and stays cold at the plate's edge. A record of numbers
 * and an array, so that it can be checkpointed without being registered.
 */
record Strip(int rows, Block columns, double[] cells) {
  /** Returns this rank's part of a cold plate with a hot ring and a hot disc on it. */
  static Strip initial(int size, Communicator world) {
    Block columns = Block.of(size, world);
    Strip strip = new Strip(size, columns, new double[(size + 2) * (columns.length() + 2)]);
    for (int row = 0; row < size; row++) {
      for (int column = 0; column < columns.length(); column++) {
        double x = (columns.start() + column + 0.5) / size;
        double y = (row + 0.5) / size;
        boolean ring = Math.abs(distance(x - 0.4, y - 0.4) - 0.25) < 0.04;
        boolean disc = distance(x - 0.75, y - 0.75) < 0.1;
        strip.cells[strip.index(row, column)] = ring || disc ? 100 : 0;
      }
    }
    return strip;
  }

  private static double distance(double dx, double dy) {
    return Math.sqrt(dx * dx + dy * dy);
  }

  /** Advances by one time step, in place. Collective among neighbours. */
  Strip step(Communicator world) {
    int left = world.rank() > 0 ? world.rank() - 1 : NO_RANK;
    int right = world.rank() < world.size() - 1 ? world.rank() + 1 : NO_RANK;
    int width = columns.length();
    world.sendReceive(view(0, 1), left, view(width, 1), right, 0);
    world.sendReceive(view(width - 1, 1), right, view(-1, 1), left, 0);

    // The old values of the row being replaced and of the one above it.
    double[] above = new double[stride()];
    double[] here = new double[stride()];
    for (int row = 0; row < rows; row++) {
      int start = index(row, -1);
      System.arraycopy(cells, start, here, 0, stride());
      for (int i = 1; i <= width; i++) {
        double below = cells[start + stride() + i];
        cells[start + i] = 0.2 * (here[i] + here[i - 1] + here[i + 1] + above[i] + below);
      }
      double[] spare = above;
      above = here;
      here = spare;
    }
    return this;
  }

  /** Views the cells without the border. */
  Slice interior() {
    return view(0, columns.length());
  }

  /**
   * Returns a sum over the cells' bits and places, so that the sum of all strips' does not depend
   * on how the plate is cut.
   */
  long checksum() {
    long sum = 0;
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns.length(); column++) {
        long place = (long) row * rows + columns.start() + column;
        sum += scramble(scramble(place) + Double.doubleToLongBits(cells[index(row, column)]));
      }
    }
    return sum;
  }

  private static long scramble(long bits) {
    long product = (bits ^ (bits >>> 32)) * 0x9E3779B97F4A7C15L;
    return product ^ (product >>> 29);
  }

  private Slice view(int column, int width) {
    int[] sizes = {rows + 2, stride()};
    return Slice.of(cells).box(sizes, new int[] {1, column + 1}, new int[] {rows, width});
  }

  private int index(int row, int column) {
    return (row + 1) * stride() + column + 1;
  }

  private int stride() {
    return columns.length() + 2;
  }
}
