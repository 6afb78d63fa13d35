package io.muster.examples;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import java.io.PrintStream;
import java.util.Locale;

/** Integrates 4 / (1 + x²) from 0 to 1: each rank sums its share, and one reduction adds them. */
public record Pi(int intervals, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] pi [--intervals N]
        --intervals N  of the midpoint rule (10000000)
      """;

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Pi::parse).ifPresent(Muster::run);
  }

  static Pi parse(Arguments arguments) {
    return new Pi(arguments.integer("--intervals", 10_000_000, 1, Integer.MAX_VALUE), System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    Block mine = Block.of(intervals, world);
    double sum = 0;
    for (int i = mine.start(); i < mine.end(); i++) {
      double x = (i + 0.5) / intervals;
      sum += 4 / (1 + x * x);
    }
    double pi = world.allReduce(sum, Op.SUM) / intervals;
    if (world.rank() == 0) {
      out.printf(Locale.ROOT, "pi = %.12f (off by %.1e)%n", pi, Math.abs(pi - Math.PI));
    }
  }
}
