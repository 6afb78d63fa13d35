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
import java.util.Locale;

/**
 * The EP kernel of NASA's NAS Parallel Benchmarks: sums of Gaussian random pairs. Each rank skips
 * to its own part of one random sequence, and the ranks talk only at the end.
 */
public record Ep(Problem problem, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] ep [CLASS]
        CLASS  S (the default), W or A, from small to large
      """;

  private static final long SEED = 271_828_183L;
  private static final double TOLERANCE = 1e-8;

  /** The problem classes, with their published answers. */
  @SuppressWarnings("FloatingPointLiteralPrecision") // The digits are the published ones.
  public enum Problem {
    S(1 << 24, -3.247834652034740e3, -6.958407078382297e3, 13_176_389),
    W(1 << 25, -2.863319731645753e3, -6.320053679109499e3, 26_354_769),
    A(1 << 28, -4.295875165629892e3, -1.580732573678431e4, 210_832_767);

    final int pairs;
    final double sumX;
    final double sumY;
    final long accepted;

    Problem(int pairs, double sumX, double sumY, long accepted) {
      this.pairs = pairs;
      this.sumX = sumX;
      this.sumY = sumY;
      this.accepted = accepted;
    }
  }

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Ep::parse).ifPresent(Muster::run);
  }

  static Ep parse(Arguments arguments) {
    return new Ep(arguments.choice("class", Problem.S), System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    Block pairs = Block.of(problem.pairs, world);
    NasRandom random = new NasRandom(SEED, 2L * pairs.start());

    world.barrier();
    long start = System.nanoTime();
    double[] sums = new double[2];
    long accepted = 0;
    for (int pair = 0; pair < pairs.length(); pair++) {
      double u = 2 * random.next() - 1;
      double v = 2 * random.next() - 1;
      double t = u * u + v * v;
      if (t <= 1) {
        double scale = Math.sqrt(-2 * Math.log(t) / t);
        sums[0] += u * scale;
        sums[1] += v * scale;
        accepted++;
      }
    }
    world.allReduce(Slice.of(sums), Op.SUM);
    accepted = world.allReduce(accepted, Op.SUM);
    double seconds = (System.nanoTime() - start) / 1e9;

    if (world.rank() == 0) {
      out.printf(Locale.ROOT, "EP class %s, ranks %s, %.3f s%n", problem, world.size(), seconds);
      out.println(describe(sums[0], sums[1], accepted));
    }
    boolean correct =
        Math.abs(sums[0] / problem.sumX - 1) <= TOLERANCE
            && Math.abs(sums[1] / problem.sumY - 1) <= TOLERANCE
            && accepted == problem.accepted;
    Verdict.announce(world, out, correct, describe(problem.sumX, problem.sumY, problem.accepted));
  }

  private static String describe(double sumX, double sumY, long accepted) {
    return String.format(Locale.ROOT, "sx = %.9f, sy = %.9f, %s pairs", sumX, sumY, accepted);
  }
}
