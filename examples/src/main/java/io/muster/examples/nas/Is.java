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
import java.util.List;
import java.util.Locale;

/**
 * The IS kernel of NASA's NAS Parallel Benchmarks: ten rounds of sorting integers across ranks, by
 * way of an {@code allToAll} with uneven counts.
 */
public record Is(Problem problem, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] is [CLASS]
        CLASS  S (the default), W or A, from small to large
      """;

  private static final long SEED = 314_159_265L;
  private static final int ROUNDS = 10;
  private static final int BUCKETS = 1024;

  /** The problem classes. */
  public enum Problem {
    S(1 << 16, 1 << 11),
    W(1 << 20, 1 << 16),
    A(1 << 23, 1 << 19);

    final int keys;
    final int maxKey;

    Problem(int keys, int maxKey) {
      this.keys = keys;
      this.maxKey = maxKey;
    }
  }

  /** A published answer: so many keys are smaller than the key at this position. */
  private record Probe(int position, int smaller) {}

  public static void main(String[] args) {
    Arguments.read(args, USAGE, Is::parse).ifPresent(Muster::run);
  }

  static Is parse(Arguments arguments) {
    return new Is(arguments.choice("class", Problem.S), System.out);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    Block mine = Block.of(problem.keys, world);
    NasRandom random = new NasRandom(SEED, 4L * mine.start());
    int[] keys = new int[mine.length()];
    for (int i = 0; i < keys.length; i++) {
      double sum = random.next() + random.next() + random.next() + random.next();
      keys[i] = (int) (problem.maxKey / 4.0 * sum);
    }

    world.barrier();
    long start = System.nanoTime();
    int[] sorted = {};
    int matches = 0;
    for (int round = 1; round <= ROUNDS; round++) {
      if (mine.contains(round)) {
        keys[round - mine.start()] = round;
      }
      if (mine.contains(round + ROUNDS)) {
        keys[round + ROUNDS - mine.start()] = problem.maxKey - round;
      }
      sorted = countingSort(redistribute(world, keys));
      for (Probe probe : probes(round)) {
        long held = mine.contains(probe.position()) ? keys[probe.position() - mine.start()] : 0;
        long key = world.allReduce(held, Op.SUM);
        matches += world.allReduce(countBelow(sorted, key), Op.SUM) == probe.smaller() ? 1 : 0;
      }
    }
    double seconds = (System.nanoTime() - start) / 1e9;

    int probes = ROUNDS * probes(1).size();
    boolean ordered = isOrderedAcrossRanks(world, sorted);
    if (world.rank() == 0) {
      out.printf(Locale.ROOT, "IS class %s, ranks %d, %.3f s%n", problem, world.size(), seconds);
      out.println(matches + " of " + probes + " probes match; keys in order: " + ordered);
    }
    Verdict.announce(world, out, matches == probes && ordered, "sorted keys and matching probes");
  }

  /** Gives each rank the keys of a range of buckets, cut so that the shares are about equal. */
  private int[] redistribute(Communicator world, int[] keys) {
    int shift = Integer.numberOfTrailingZeros(problem.maxKey / BUCKETS);
    int[] here = new int[BUCKETS];
    for (int key : keys) {
      here[key >> shift]++;
    }
    int[] everywhere = new int[BUCKETS];
    world.allReduce(Slice.of(here), Slice.of(everywhere), Op.SUM);

    int[] sendCounts = new int[world.size()];
    int[] free = new int[BUCKETS];
    long before = 0;
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      int owner = (int) Math.min(world.size() - 1, before * world.size() / problem.keys);
      sendCounts[owner] += here[bucket];
      before += everywhere[bucket];
      free[bucket] = bucket == 0 ? 0 : free[bucket - 1] + here[bucket - 1];
    }
    int[] outgoing = new int[keys.length];
    for (int key : keys) {
      outgoing[free[key >> shift]++] = key;
    }

    int[] receiveCounts = new int[world.size()];
    world.allToAll(Slice.of(sendCounts), Slice.of(receiveCounts));
    int[] incoming = new int[Arrays.stream(receiveCounts).sum()];
    world.allToAll(Slice.of(outgoing), sendCounts, Slice.of(incoming), receiveCounts);
    return incoming;
  }

  private static int[] countingSort(int[] keys) {
    int min = Arrays.stream(keys).min().orElse(0);
    int[] counts = new int[Arrays.stream(keys).max().orElse(0) - min + 1];
    for (int key : keys) {
      counts[key - min]++;
    }
    int at = 0;
    for (int i = 0; i < counts.length; i++) {
      Arrays.fill(keys, at, at + counts[i], min + i);
      at += counts[i];
    }
    return keys;
  }

  private static long countBelow(int[] sorted, long key) {
    int low = 0;
    int high = sorted.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private boolean isOrderedAcrossRanks(Communicator world, int[] sorted) {
    // A scan, unlike a message to the next rank, also reaches past ranks that hold no keys.
    int[] largestBefore = {sorted.length == 0 ? 0 : sorted[sorted.length - 1]};
    world.exclusiveScan(Slice.of(largestBefore), Op.MAX);
    int previous = world.rank() == 0 ? 0 : largestBefore[0];
    long inOrder = 0;
    for (int key : sorted) {
      inOrder += key >= previous ? 1 : 0;
      previous = key;
    }
    return world.allReduce(inOrder, Op.SUM) == problem.keys;
  }

  private List<Probe> probes(int round) {
    return switch (problem) {
      case S ->
          List.of(
              new Probe(48_427, round),
              new Probe(17_148, 18 + round),
              new Probe(23_627, 346 + round),
              new Probe(62_548, 64_917 - round),
              new Probe(4431, 65_463 - round));
      case W ->
          List.of(
              new Probe(357_773, 1249 + (round - 2)),
              new Probe(934_767, 11_698 + (round - 2)),
              new Probe(875_723, 1_039_987 - round),
              new Probe(898_999, 1_043_896 - round),
              new Probe(404_505, 1_048_018 - round));
      case A ->
          List.of(
              new Probe(2_112_377, 104 + (round - 1)),
              new Probe(662_041, 17_523 + (round - 1)),
              new Probe(5_336_171, 123_928 + (round - 1)),
              new Probe(3_642_833, 8_288_932 - (round - 1)),
              new Probe(4_250_760, 8_388_264 - (round - 1)));
    };
  }
}
