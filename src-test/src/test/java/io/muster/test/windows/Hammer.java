package io.muster.test.windows;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Every rank adds to the same longs of rank 1 with each kind of atomic operation, and checks that
 * no update was lost. The memory is attached twice. The second region has a layout, which another
 * JVM can reach only by messages, so direct origins and messages meet on every link.
 */
final class Hammer {
  /** More than one piece of a direct operation, and than one frame. */
  static final int LENGTH = 6_000;

  private static final int ATOMICS_PER_ROUND = 20;

  private Hammer() {}

  /** Collective. Only rank 1's {@code memory} is used, which has two elements to spare. */
  static void run(Communicator world, Window window, Slice memory, int rounds) {
    // It leaves out the last element but one.
    Slice twin = memory.indexed(new int[] {0, LENGTH + 1}, new int[] {LENGTH, 1});
    List<Region> regions =
        world.broadcastObject(
            world.rank() == 1 ? List.of(window.attach(memory), window.attach(twin)) : null, 1);
    Slice ones = Slice.of(LongStream.generate(() -> 1).limit(LENGTH).toArray());
    long[] previous = new long[LENGTH];
    long last = -1;
    for (int round = 0; round < rounds; round++) {
      Region region = regions.get((round / 2 + world.rank()) % 2);
      if (round % 2 == 0) {
        window.accumulate(ones, region, 0, Op.SUM).await();
      } else {
        window.getAndAccumulate(ones, Slice.of(previous), region, 0, Op.SUM).await();
        assertThat(previous[0]).isGreaterThan(last);
      }
      for (int i = 0; i < ATOMICS_PER_ROUND; i++) {
        long old = addOne(window, region, i % 2 == 0);
        assertThat(old).isGreaterThan(last);
        last = old;
      }
    }
    window.fence();

    long[] sums = new long[LENGTH];
    window.get(regions.get(0), 0, Slice.of(sums)).await();
    long each = (long) rounds * world.size();
    assertThat(sums[0]).isEqualTo(each * (1 + ATOMICS_PER_ROUND));
    assertThat(Arrays.stream(sums, 1, LENGTH).distinct()).containsExactly(each);
    window.fence();
  }

  private static long addOne(Window window, Region region, boolean byFetching) {
    if (byFetching) {
      return window.fetchAndOp(1, region, 0, Op.SUM).await();
    }
    for (long guess = 0; ; ) {
      long old = window.compareAndExchange(guess, guess + 1, region, 0).await();
      if (old == guess) {
        return old;
      }
      guess = old;
    }
  }
}
