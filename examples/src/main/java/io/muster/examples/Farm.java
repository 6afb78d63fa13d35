package io.muster.examples;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Task;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.Kills;
import io.muster.examples.cli.UsageException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Counts primes, a range an item. Rank 0 submits a task for each item. Muster gives each task to a
 * rank that is free, and to another if that rank dies.
 */
public record Farm(int items, Kills kills, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] farm [--items N] [--kill RANK@COUNT]...
        --items N          ranges of 100000 numbers to search for primes (100)
        --kill RANK@COUNT  that worker dies holding an item, after beginning COUNT others
      """;

  private static final int NUMBERS_PER_ITEM = 100_000;
  private static final int FARMER = 0;

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Farm::parse).ifPresent(Muster::run);
  }

  static Farm parse(Arguments arguments) {
    int items = arguments.integer("--items", 100, 1, Integer.MAX_VALUE / NUMBERS_PER_ITEM);
    Kills kills = Kills.parse(arguments, items);
    if (kills.stepByRank().containsKey(FARMER)) {
      throw new UsageException("--kill cannot name rank 0, which holds the queue; name a worker");
    }
    return new Farm(items, kills, System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    kills.requireSurvivable(world.size());
    if (world.rank() != FARMER) {
      // A rank that has returned still serves tasks.
      return;
    }
    List<Event<Long>> counts = new ArrayList<>();
    for (int item = 0; item < items; item++) {
      counts.add(world.submit(taskFor(item, kills)));
    }
    long primes = counts.stream().mapToLong(Event::await).sum();
    for (int dead : world.acknowledgeFailures()) {
      out.println("worker " + dead + " died, and others did its items");
    }
    out.println(primes + " primes below " + items * NUMBERS_PER_ITEM);
  }

  /** It is static, because a task that captured this program would need a copy of its stream. */
  private static Task<Long> taskFor(int item, Kills kills) {
    return worker -> {
      AtomicInteger begun = worker.local(AtomicInteger.class, AtomicInteger::new);
      kills.dieIfDue(worker, begun.getAndIncrement());
      return countPrimes(item);
    };
  }

  private static long countPrimes(int item) {
    int first = item * NUMBERS_PER_ITEM;
    return IntStream.range(first, first + NUMBERS_PER_ITEM).filter(Farm::isPrime).count();
  }

  private static boolean isPrime(int n) {
    for (int divisor = 3; n % 2 != 0 && divisor <= n / divisor; divisor += 2) {
      if (n % divisor == 0) {
        return false;
      }
    }
    return n == 2 || (n > 2 && n % 2 != 0);
  }
}
