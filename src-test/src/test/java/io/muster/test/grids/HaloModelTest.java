package io.muster.test.grids;

import io.muster.Communicator;
import io.muster.Exchange;
import io.muster.Grid;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.messages.Element;
import io.muster.test.messages.Memory;
import io.muster.test.messages.Shape;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HaloModelTest {
  private static final int RANKS = 12;

  @ParameterizedTest
  @EnumSource
  void everyGhostCellGetsTheCellOfTheWholeArrayInItsPlace(Link link) {
    try (LocalJob job = LocalJob.start(link, 5, 7)) {
      job.run(
          rank -> {
            for (int seed = 0; seed < 40; seed++) {
              Random random = new Random(1000L * link.ordinal() + seed);
              int ranks = 1 + random.nextInt(RANKS);
              // Shuffled, so that many neighbours are in different JVMs.
              int me = rank.world().rank();
              try (Communicator some =
                  rank.world().split(me * 5 % RANKS < ranks ? 0 : -1, me * 5 % RANKS)) {
                if (some != null) {
                  trial(some, random, seed < 2 ? seed : -1);
                }
              }
            }
          });
    }
  }

  /** All ranks draw the same numbers. Blocks are long in dimension {@code longIn}, if in any. */
  private static void trial(Communicator world, Random random, int longIn) {
    boolean large = longIn >= 0;
    int n = large ? 2 : 1 + random.nextInt(4);
    int width = large ? 2 : random.nextInt(n == 4 ? 3 : 5);
    boolean[] periodic = new boolean[n];
    IntStream.range(0, n).forEach(d -> periodic[d] = random.nextBoolean());
    int[] given = new int[n];
    given[0] = n > 1 && random.nextBoolean() ? 1 : 0;
    if (longIn == 0) {
      // Each rank is its own neighbour across thousands of rows.
      given = new int[] {0, 1};
      periodic[1] = true;
    }
    Element type =
        large ? Element.DOUBLE : Element.values()[random.nextInt(Element.values().length)];
    Shape shape = Shape.values()[random.nextInt(Shape.values().length)];
    try (Grid grid = world.grid(given, periodic)) {
      int[] sizes = new int[n];
      int[] first = new int[n];
      int[] totals = new int[n];
      for (int d = 0; d < n; d++) {
        int least = d == longIn ? 5000 : random.nextInt(3) == 0 ? 0 : 1;
        int[] lengths = random.ints(grid.dimensions()[d], least, least + 4).toArray();
        sizes[d] = lengths[grid.coordinates()[d]] + 2 * width;
        first[d] = Arrays.stream(lengths, 0, grid.coordinates()[d]).sum() - width;
        totals[d] = Arrays.stream(lengths).sum();
      }
      int cells = Arrays.stream(sizes).reduce(1, Math::multiplyExact);
      long[] before = type.random(world.rank(), cells);
      long[] after = before.clone();
      for (int cell = 0; cell < cells; cell++) {
        long place = 0;
        boolean own = true;
        boolean exists = true;
        for (int d = n - 1, rest = cell; d >= 0; rest /= sizes[d--]) {
          int index = rest % sizes[d];
          int global = first[d] + index;
          own &= index >= width && index < sizes[d] - width;
          exists &= periodic[d] ? totals[d] > 0 : global >= 0 && global < totals[d];
          place = place * 100_003 + Math.floorMod(global, Math.max(1, totals[d]));
        }
        after[cell] = exists ? type.of((place * 0x9E3779B97F4A7C15L) >> 20) : after[cell];
        before[cell] = own ? after[cell] : before[cell];
      }
      Memory memory = Memory.holding(type, shape, before);
      String what =
          "%s %s, %s of width %d on %s".formatted(type, shape, Arrays.toString(sizes), width, grid);
      try (Exchange halo = grid.halo(memory.slice(), sizes, width)) {
        memory.assertHolds(before, what);
        for (int run = 0; run < 2; run++) {
          if ((run + world.rank()) % 2 == 0) {
            halo.run();
          } else {
            halo.start().await();
          }
          memory.assertHolds(after, what);
        }
      }
    }
  }
}
