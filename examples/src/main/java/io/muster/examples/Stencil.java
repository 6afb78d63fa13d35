package io.muster.examples;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import java.io.PrintStream;
import java.util.Locale;

/**
 * Smooths a grid in many short steps, each with a halo exchange and a reduction, so that its speed
 * depends on latency. The ranks form a ring, each with a band of rows. A band lies inside a border
 * one cell wide, which holds the neighbours' nearest rows and is zero to the left and right.
 *
 * @param rows how many each rank keeps
 */
public record Stencil(int steps, int rows, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] stencil [--steps N] [--rows N]
        --steps N  time steps (100000)
        --rows N   rows of 256 cells on each rank (64)
      """;

  static final int COLUMNS = 256;
  private static final int STRIDE = COLUMNS + 2;

  // In a ring of two, both neighbours are one rank, and only the tag tells its messages apart.
  private static final int UPWARD = 0;
  private static final int DOWNWARD = 1;

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Stencil::parse).ifPresent(Muster::run);
  }

  static Stencil parse(Arguments arguments) {
    return new Stencil(
        arguments.integer("--steps", 100_000, 1, Integer.MAX_VALUE),
        arguments.integer("--rows", 64, 1, 1 << 20),
        System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    long firstPlace = (long) world.rank() * rows * COLUMNS;
    double[] cells = initialCells(firstPlace);
    double[] next = new double[cells.length];

    world.barrier();
    long start = System.nanoTime();
    double residual = 0;
    for (int step = 0; step < steps; step++) {
      exchangeEdges(world, cells);
      residual = world.allReduce(smooth(cells, next), Op.SUM);
      double[] old = cells;
      cells = next;
      next = old;
    }
    double seconds = (System.nanoTime() - start) / 1e9;

    long checksum = world.allReduce(checksum(cells, firstPlace), Op.SUM);
    if (world.rank() == 0) {
      out.printf(
          Locale.ROOT, "stencil of %s steps, ranks %s, %.3f s%n", steps, world.size(), seconds);
      out.printf(Locale.ROOT, "residual %.6e%nchecksum %016x%n", residual, checksum);
    }
  }

  /** Returns a cell's first value. Places count the whole grid's cells, row after row. */
  static double initialValue(long place) {
    return (double) (1 + place % 1009);
  }

  private double[] initialCells(long firstPlace) {
    double[] cells = new double[(rows + 2) * STRIDE];
    long place = firstPlace;
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < COLUMNS; column++) {
        cells[index(row, column)] = initialValue(place++);
      }
    }
    return cells;
  }

  private void exchangeEdges(Communicator world, double[] cells) {
    int above = (world.rank() + world.size() - 1) % world.size();
    int below = (world.rank() + 1) % world.size();
    Event.all(
            world.receiveAsync(row(cells, -1), above, DOWNWARD),
            world.receiveAsync(row(cells, rows), below, UPWARD),
            world.sendAsync(row(cells, 0), above, UPWARD),
            world.sendAsync(row(cells, rows - 1), below, DOWNWARD))
        .await();
  }

  /** Averages each cell with its four neighbours, and returns the sum of the squared changes. */
  private double smooth(double[] from, double[] to) {
    double squares = 0;
    for (int row = 0; row < rows; row++) {
      int start = index(row, 0);
      for (int i = start; i < start + COLUMNS; i++) {
        double mean =
            0.2 * (from[i] + from[i - 1] + from[i + 1] + from[i - STRIDE] + from[i + STRIDE]);
        double change = mean - from[i];
        to[i] = mean;
        squares += change * change;
      }
    }
    return squares;
  }

  /** Weighs each cell's bits by its place, so the total does not depend on how the grid is cut. */
  private long checksum(double[] cells, long firstPlace) {
    long sum = 0;
    long place = firstPlace;
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < COLUMNS; column++) {
        sum += (2 * place++ + 1) * Double.doubleToLongBits(cells[index(row, column)]);
      }
    }
    return sum;
  }

  private static Slice row(double[] cells, int row) {
    return Slice.of(cells, index(row, 0), COLUMNS);
  }

  private static int index(int row, int column) {
    return (row + 1) * STRIDE + column + 1;
  }
}
