package io.muster.examples.nas;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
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
 *
 * @param repeats how many times it does those ten rounds, each time from the same keys
 */
public record Is(Problem problem, int repeats, PrintStream out) implements Program {
  private static final String USAGE =
      """
      Usage: muster example [options] is [CLASS] [--repeats N]
        CLASS        S (the default), W, A, B or C, from small to large
        --repeats N  times that it does the ten rounds, for a longer run (1)
      """;

  private static final long SEED = 314_159_265L;
  private static final int ROUNDS = 10;

  /** The problem classes. */
  public enum Problem {
    S(1 << 16, 1 << 11),
    W(1 << 20, 1 << 16),
    A(1 << 23, 1 << 19),
    B(1 << 25, 1 << 21),
    C(1 << 27, 1 << 23);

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
    return new Is(
        arguments.choice("class", Problem.S),
        arguments.integer("--repeats", 1, 1, 1_000_000),
        System.out);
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

    // The rounds change only these.
    int[] firstKeys = Arrays.copyOf(keys, Math.min(keys.length, 2 * ROUNDS + 1));
    BucketSort sort = new BucketSort(world, problem.keys, problem.maxKey);

    world.barrier();
    long start = System.nanoTime();
    int matches = 0;
    for (int repeat = 0; repeat < repeats; repeat++) {
      System.arraycopy(firstKeys, 0, keys, 0, firstKeys.length);
      for (int round = 1; round <= ROUNDS; round++) {
        if (mine.contains(round)) {
          keys[round - mine.start()] = round;
        }
        if (mine.contains(round + ROUNDS)) {
          keys[round + ROUNDS - mine.start()] = problem.maxKey - round;
        }
        sort.run(keys);
        for (Probe probe : probes(round)) {
          long held = mine.contains(probe.position()) ? keys[probe.position() - mine.start()] : 0;
          matches += sort.countBelow(world.allReduce(held, Op.SUM)) == probe.smaller() ? 1 : 0;
        }
      }
    }
    double seconds = (System.nanoTime() - start) / 1e9;

    int probes = repeats * ROUNDS * probes(1).size();
    boolean ordered = sort.isOrderedAcrossRanks();
    if (world.rank() == 0) {
      out.printf(Locale.ROOT, "IS class %s, ranks %s, %.3f s%n", problem, world.size(), seconds);
      out.println(matches + " of " + probes + " probes match; keys in order: " + ordered);
    }
    Verdict.announce(world, out, matches == probes && ordered, "sorted keys and matching probes");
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
      case B ->
          List.of(
              new Probe(41_869, 33_422_937 - round),
              new Probe(812_306, 10_244 + round),
              new Probe(5_102_857, 59_149 + round),
              new Probe(18_232_239, 33_135_281 - round),
              new Probe(26_860_214, 99 + round));
      case C ->
          List.of(
              new Probe(44_172_927, 61_147 + round),
              new Probe(72_999_161, 882_988 + round),
              new Probe(74_326_391, 266_290 + round),
              new Probe(129_606_274, 133_997_595 - round),
              new Probe(21_736_814, 133_525_895 - round));
    };
  }
}
