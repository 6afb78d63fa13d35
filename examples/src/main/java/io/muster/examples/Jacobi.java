package io.muster.examples;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Exchange;
import io.muster.Grid;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.UsageException;
import java.io.PrintStream;
import java.util.Locale;

/**
 * Solves a tridiagonal system by Jacobi sweeps, until a reduction barrier says that no unknown
 * moves any more.
 *
 * <p>Sweep k arrives at generation k with its largest change, and then reads generation k - 1. The
 * reduction thus overlaps a sweep, and all ranks still stop after the same one.
 */
public record Jacobi(int unknowns, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] jacobi [--unknowns N]
        --unknowns N  size of the system (100000)
      """;

  /** Row i reads DIAGONAL·x[i] - x[i-1] - x[i+1] = b[i]. Above 2, the sweeps converge. */
  private static final double DIAGONAL = 2.05;

  private static final double TOLERANCE = 1e-10;

  /** Each sweep shrinks the error by 2 / DIAGONAL, which bounds it by the last change. */
  private static final double MAX_ERROR = TOLERANCE * DIAGONAL / (DIAGONAL - 2);

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Jacobi::parse).ifPresent(Muster::run);
  }

  static Jacobi parse(Arguments arguments) {
    return new Jacobi(arguments.integer("--unknowns", 100_000, 1, 1 << 30), System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    if (unknowns < world.size()) {
      throw new UsageException("--unknowns must be at least the number of ranks, " + world.size());
    }
    Block mine = Block.of(unknowns, world);
    double[] b = new double[mine.length()];
    for (int i = mine.start(); i < mine.end(); i++) {
      b[i - mine.start()] = DIAGONAL * solution(i) - solution(i - 1) - solution(i + 1);
    }
    // The first and last elements mirror the neighbours' unknowns.
    double[] x = new double[mine.length() + 2];

    long sweeps = 0;
    try (Grid line = world.grid(new int[1], new boolean[1]);
        Exchange ends = line.halo(Slice.of(x), new int[] {x.length}, 1);
        Barrier<Double> change = world.newBarrier(world.size(), 0.0, Math::max)) {
      boolean converged = false;
      for (; !converged; sweeps++) {
        ends.run();
        change.arrive(sweeps, sweep(x, b));
        if (sweeps > 0) {
          converged = change.result(sweeps - 1).await() < TOLERANCE;
          change.release(sweeps - 1);
        }
      }
    }

    double error = 0;
    for (int i = mine.start(); i < mine.end(); i++) {
      error = Math.max(error, Math.abs(x[i - mine.start() + 1] - solution(i)));
    }
    error = world.allReduce(error, Op.MAX);
    if (world.rank() == 0) {
      out.printf(Locale.ROOT, "converged after %s sweeps, largest error %.2e%n", sweeps, error);
    }
    Verdict.announce(world, out, error < MAX_ERROR, "an error below " + MAX_ERROR);
  }

  /** The answer from which the right-hand side is made. */
  private double solution(int i) {
    return i < 0 || i >= unknowns ? 0 : Math.cos(i / 100.0);
  }

  /** Replaces every unknown, from its neighbours' old values, and returns the largest change. */
  private static double sweep(double[] x, double[] b) {
    double change = 0;
    double before = x[0];
    for (int i = 1; i <= b.length; i++) {
      double old = x[i];
      x[i] = (b[i - 1] + before + x[i + 1]) / DIAGONAL;
      change = Math.max(change, Math.abs(x[i] - old));
      before = old;
    }
    return change;
  }
}
