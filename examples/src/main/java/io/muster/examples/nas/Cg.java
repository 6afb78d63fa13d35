package io.muster.examples.nas;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.examples.Block;
import io.muster.examples.Verdict;
import io.muster.examples.cli.Arguments;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Locale;

/**
 * The CG kernel of NASA's NAS Parallel Benchmarks: inverse iteration for the smallest eigenvalue of
 * a sparse matrix. Each rank keeps a block of rows; a product needs one {@code allGather} and a dot
 * product one {@code allReduce}.
 */
public record Cg(Problem problem, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] cg [CLASS]
        CLASS  S (the default), W, A or B, from small to large
      """;

  private static final int ITERATIONS_PER_STEP = 25;
  private static final double TOLERANCE = 1e-10;

  /** The problem classes, with their published answers. */
  public enum Problem {
    S(1400, 7, 15, 10, 8.5971775078648),
    W(7000, 8, 15, 12, 10.362595087124),
    A(14_000, 11, 15, 20, 17.130235054029),
    B(75_000, 13, 75, 60, 22.712745482631);

    final int order;
    final int nonzeros;
    final int steps;
    final double shift;
    final double zeta;

    Problem(int order, int nonzeros, int steps, double shift, double zeta) {
      this.order = order;
      this.nonzeros = nonzeros;
      this.steps = steps;
      this.shift = shift;
      this.zeta = zeta;
    }
  }

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Cg::parse).ifPresent(Muster::run);
  }

  static Cg parse(Arguments arguments) {
    return new Cg(arguments.choice("class", Problem.S), System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    Block rows = Block.of(problem.order, world);
    CgMatrix matrix = new CgMatrix(problem, rows);
    double[] x = new double[rows.length()];
    Arrays.fill(x, 1);

    world.barrier();
    long start = System.nanoTime();
    double zeta = 0;
    for (int step = 0; step < problem.steps; step++) {
      double[] z = solve(world, matrix, x);
      zeta = problem.shift + 1 / dot(world, x, z);
      double norm = Math.sqrt(dot(world, z, z));
      Arrays.setAll(x, i -> z[i] / norm);
    }
    double seconds = (System.nanoTime() - start) / 1e9;

    if (world.rank() == 0) {
      out.printf(Locale.ROOT, "CG class %s, ranks %s, %.3f s%n", problem, world.size(), seconds);
      out.printf(Locale.ROOT, "zeta = %.13f%n", zeta);
    }
    boolean correct = Math.abs(zeta / problem.zeta - 1) <= TOLERANCE;
    Verdict.announce(world, out, correct, "zeta = " + problem.zeta);
  }

  /** Returns this rank's part of z, where matrix·z is close to x, by conjugate gradients. */
  private double[] solve(Communicator world, CgMatrix matrix, double[] x) {
    int[] counts = Block.lengths(problem.order, world.size());
    double[] wholeDirection = new double[problem.order];
    double[] direction = x.clone();
    double[] residual = x.clone();
    double[] product = new double[x.length];
    double[] z = new double[x.length];
    double rho = dot(world, residual, residual);
    for (int iteration = 0; iteration < ITERATIONS_PER_STEP; iteration++) {
      world.allGather(Slice.of(direction), Slice.of(wholeDirection), counts);
      matrix.multiply(wholeDirection, product);
      double alpha = rho / dot(world, direction, product);
      for (int i = 0; i < z.length; i++) {
        z[i] += alpha * direction[i];
        residual[i] -= alpha * product[i];
      }
      double previous = rho;
      rho = dot(world, residual, residual);
      double beta = rho / previous;
      for (int i = 0; i < z.length; i++) {
        direction[i] = residual[i] + beta * direction[i];
      }
    }
    return z;
  }

  private static double dot(Communicator world, double[] a, double[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += a[i] * b[i];
    }
    return world.allReduce(sum, Op.SUM);
  }
}
