package io.muster.examples.cholesky;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Task;
import io.muster.bootstrap.Muster;
import io.muster.examples.Verdict;
import io.muster.examples.cli.Arguments;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Factors a matrix A into L·Lᵀ as a graph of tasks, one for each operation on a tile.
 *
 * <p>Rank 0 submits the whole graph without waiting. A task names its inputs by capturing their
 * events: it starts when they are done, their values travel with it, and so its {@code await} calls
 * never block. The other ranks return at once and go on serving tasks.
 */
public record Cholesky(int tiles, int side, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] cholesky [--tiles N] [--side N]
        --tiles N  tiles along each edge of the matrix (12)
        --side N   rows in a tile (96)
      """;

  private static final double TOLERANCE = 1e-12;

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Cholesky::parse).ifPresent(Muster::run);
  }

  static Cholesky parse(Arguments arguments) {
    return new Cholesky(
        arguments.integer("--tiles", 12, 1, 64),
        arguments.integer("--side", 96, 1, 1024),
        System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    if (world.rank() != 0) {
      return;
    }
    long start = System.nanoTime();
    List<List<Event<Tile>>> l = factor(world);
    // Every other task leads to the last tile.
    l.get(tiles - 1).get(tiles - 1).await();
    double seconds = (System.nanoTime() - start) / 1e9;

    double residual = residual(world, l);
    out.printf(
        Locale.ROOT,
        "Cholesky of order %s, ranks %s, %.3f s%n",
        tiles * side,
        world.size(),
        seconds);
    out.printf(Locale.ROOT, "largest residual %.2e%n", residual);
    Verdict.announce(world, out, residual < TOLERANCE, "a residual below " + TOLERANCE);
  }

  /** Returns the events for the tiles of L, by row and then column, up to the diagonal. */
  private List<List<Event<Tile>>> factor(Communicator world) {
    List<List<Event<Tile>>> l = new ArrayList<>();
    for (int i = 0; i < tiles; i++) {
      List<Event<Tile>> row = new ArrayList<>();
      l.add(row);
      for (int j = 0; j <= i; j++) {
        int owner = owner(world, i, j);
        Event<Tile> tile = world.submit(owner, generate(side, i, j));
        for (int k = 0; k < j; k++) {
          tile = world.submit(owner, update(tile, row.get(k), l.get(j).get(k)));
        }
        // Whole columns wait for these, so they go ahead of the updates.
        Task<Tile> finish = i == j ? factorDiagonal(tile) : solve(tile, l.get(j).get(j));
        row.add(world.submit(owner, finish, null, 1));
      }
    }
    return l;
  }

  /** Returns the largest entry of A - L·Lᵀ. The largest of A is 1. */
  private double residual(Communicator world, List<List<Event<Tile>>> l) {
    List<Event<Double>> residuals = new ArrayList<>();
    for (int i = 0; i < tiles; i++) {
      for (int j = 0; j <= i; j++) {
        List<Event<Tile>> rowI = new ArrayList<>(l.get(i).subList(0, j + 1));
        residuals.add(world.submit(owner(world, i, j), compare(side, i, j, rowI, l.get(j))));
      }
    }
    return residuals.stream().mapToDouble(Event::await).max().orElseThrow();
  }

  private static int owner(Communicator world, int i, int j) {
    return (i * (i + 1) / 2 + j) % world.size();
  }

  // The tasks are made in static methods so that they capture their inputs, and not this program.

  private static Task<Tile> generate(int side, int i, int j) {
    return rank -> Tile.ofMatrix(side, i, j);
  }

  private static Task<Tile> update(Event<Tile> tile, Event<Tile> a, Event<Tile> b) {
    return rank -> tile.await().minusProduct(a.await(), b.await());
  }

  private static Task<Tile> factorDiagonal(Event<Tile> tile) {
    return rank -> tile.await().factor();
  }

  private static Task<Tile> solve(Event<Tile> tile, Event<Tile> diagonal) {
    return rank -> tile.await().solve(diagonal.await());
  }

  private static Task<Double> compare(
      int side, int i, int j, List<Event<Tile>> rowI, List<Event<Tile>> rowJ) {
    return rank -> {
      Tile rest = Tile.ofMatrix(side, i, j);
      for (int k = 0; k <= j; k++) {
        rest = rest.minusProduct(rowI.get(k).await(), rowJ.get(k).await());
      }
      return rest.largestMagnitude();
    };
  }
}
