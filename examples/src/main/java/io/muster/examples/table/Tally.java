package io.muster.examples.table;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import io.muster.examples.Block;
import io.muster.examples.Verdict;
import io.muster.examples.cli.Arguments;
import java.io.PrintStream;
import java.util.Locale;

/** All ranks add to the same keys of a {@link CounterTable} at once, and no update is lost. */
public record Tally(int keys, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] table [--keys N]
        --keys N  keys that every rank adds to (10000)
      """;

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Tally::parse).ifPresent(Muster::run);
  }

  static Tally parse(Arguments arguments) {
    return new Tally(arguments.integer("--keys", 10_000, 1, 100_000_000), System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    long start = System.nanoTime();
    long wrong = 0;
    // Half the slots stay free, which keeps probing short.
    try (CounterTable table = new CounterTable(world, 2 * keys / world.size() + 1)) {
      for (long i = 1; i <= keys; i++) {
        table.add(i * i, i);
      }
      table.fence();

      Block mine = Block.of(keys, world);
      for (long i = mine.start() + 1L; i <= mine.end(); i++) {
        wrong += table.get(i * i) == i * world.size() ? 0 : 1;
        wrong += table.get(-i) == 0 ? 0 : 1;
      }
      table.fence();
    }
    wrong = world.allReduce(wrong, Op.SUM);

    if (world.rank() == 0) {
      out.printf(
          Locale.ROOT,
          "%s updates and %s lookups, ranks %s, %.3f s%n",
          (long) keys * world.size(),
          2L * keys,
          world.size(),
          (System.nanoTime() - start) / 1e9);
    }
    Verdict.announce(world, out, wrong == 0, "exact counts, but " + wrong + " were not");
  }
}
