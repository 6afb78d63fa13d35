package io.muster.examples;

import static io.muster.Communicator.ANY_SOURCE;

import io.muster.Communicator;
import io.muster.Message;
import io.muster.Program;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.Kills;
import io.muster.examples.cli.UsageException;
import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Counts primes, a range an item. Rank 0 hands items to idle workers and takes a dead worker's item
 * back. It needs no repair, because messages among the living go on after a death.
 */
public record Farm(int items, Kills kills, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] farm [--items N] [--kill RANK@COUNT]...
        --items N          ranges of 100000 numbers to search for primes (100)
        --kill RANK@COUNT  that worker dies holding an item, after finishing COUNT others
      """;

  private static final int NUMBERS_PER_ITEM = 100_000;
  private static final int FARMER = 0;
  private static final int TAG = 0;
  private static final int NO_MORE = -1;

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
    if (world.rank() == FARMER) {
      long primes = new Farmer(world).harvest();
      out.println(primes + " primes below " + items * NUMBERS_PER_ITEM);
    } else {
      work(rank);
    }
  }

  private void work(Rank rank) {
    Communicator world = rank.world();
    for (int finished = 0; ; finished++) {
      int item = world.receiveObject(Integer.class, FARMER, TAG).value();
      if (item == NO_MORE) {
        return;
      }
      kills.dieIfDue(rank, finished);
      world.sendObject(countPrimes(item), FARMER, TAG);
    }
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

  /** An unfinished item is either waiting or held by one worker, so each is counted once. */
  private final class Farmer {
    private final Communicator world;
    private final Deque<Integer> waiting = new ArrayDeque<>();
    private final Deque<Integer> idle = new ArrayDeque<>();
    private final Map<Integer, Integer> itemByWorker = new HashMap<>();
    private long primes;

    Farmer(Communicator world) {
      this.world = world;
      IntStream.range(0, items).forEach(waiting::add);
      IntStream.range(1, world.size()).forEach(idle::add);
    }

    long harvest() {
      while (!waiting.isEmpty() || !itemByWorker.isEmpty()) {
        try {
          advance();
        } catch (RankFailedException death) {
          requeue();
        }
      }
      while (!idle.isEmpty()) {
        try {
          world.sendObject(NO_MORE, idle.remove(), TAG);
        } catch (RankFailedException death) {
          requeue();
        }
      }
      return primes;
    }

    private void advance() {
      if (!waiting.isEmpty() && !idle.isEmpty()) {
        int worker = idle.remove();
        int item = waiting.remove();
        itemByWorker.put(worker, item);
        world.sendObject(item, worker, TAG);
      } else if (itemByWorker.isEmpty()) {
        // No worker is left.
        primes += countPrimes(waiting.remove());
      } else {
        Message<Long> result = world.receiveObject(Long.class, ANY_SOURCE, TAG);
        // A worker's last result can be read after its death, when its item is already requeued.
        if (itemByWorker.remove(result.source()) != null) {
          primes += result.value();
          idle.add(result.source());
        }
      }
    }

    /** Acknowledging makes wildcard receives work again, and marks the deaths as handled. */
    private void requeue() {
      for (int dead : world.acknowledgeFailures()) {
        idle.remove(dead);
        Integer item = itemByWorker.remove(dead);
        if (item != null) {
          out.println("worker " + dead + " died; item " + item + " goes back in the queue");
          waiting.addFirst(item);
        }
      }
    }
  }
}
