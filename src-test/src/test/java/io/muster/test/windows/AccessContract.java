package io.muster.test.windows;

import static io.muster.Communicator.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.MismatchException;
import io.muster.Op;
import io.muster.Region;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.WaitInterruptedException;
import io.muster.Window;
import io.muster.test.messages.Element;
import io.muster.test.messages.Memory;
import io.muster.test.messages.Shape;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Gets, puts, accumulates and atomics. */
interface AccessContract extends OnJob {
  @Test
  default void everyElementTypeIsPutAndGotThroughAnyLayout() {
    withWindow(
        (world, window) -> {
          int me = world.rank();
          Shape[] shapes = Shape.values();
          for (Element type : Element.values()) {
            int length = type.bytes == 8 ? 20_000 : 420;
            int turn = me + type.ordinal();
            Memory own = Memory.blank(type, shapes[turn % 4], length + 1);
            Region next = world.allGatherObject(window.attach(own.slice())).get((me + 1) % RANKS);
            assertThat(next.length()).isEqualTo(length + 1);
            long[] values = type.random(me, length);
            Memory back = Memory.blank(type, shapes[turn / 3 % 4], length - 5);
            Event<Void> put =
                window.put(Memory.holding(type, shapes[turn / 2 % 4], values).slice(), next, 0);
            Event.all(put, window.get(next, 5, back.slice())).await();
            back.assertHolds(Arrays.copyOfRange(values, 5, length), type);
            window.fence();
            own.assertHolds(type.random((me + RANKS - 1) % RANKS, length), type);
          }
        });
  }

  @Test
  default void operationsFromOneOriginApplyInOrder() {
    int length = 150_000;
    withWindow(
        (world, window) -> {
          Region region = OnJob.ofRankZero(world, window, Slice.of(new long[length]));
          if (world.rank() != 1) {
            return;
          }
          long[] ones = LongStream.generate(() -> 1).limit(length).toArray();
          long[][] seen = new long[3][length];
          List<Event<?>> events = new ArrayList<>();
          for (long[] snapshot : seen) {
            events.add(window.accumulate(Slice.of(ones), region, 0, Op.SUM));
            events.add(window.get(region, 0, Slice.of(snapshot)));
          }
          events.add(window.put(Slice.of(new long[] {9}), region, length - 1));
          assertThat(window.fetchAndOp(0, region, length - 1, Op.SUM).await()).isEqualTo(9);
          Event.all(events).await();
          for (int i = 0; i < seen.length; i++) {
            assertThat(Arrays.stream(seen[i]).distinct()).containsExactly(i + 1L);
          }
        });
  }

  @Test
  default void accumulatesFromAllRanksAreAtomicForEachElement() {
    withWindow(
        (world, window) -> {
          double[] sums = new double[10_000];
          Region region = OnJob.ofRankZero(world, window, Slice.of(sums));
          double[] own = IntStream.range(0, sums.length).asDoubleStream().toArray();
          for (int i = 0; i < 8; i++) {
            assertThat(window.accumulate(Slice.of(own), region, 0, Op.SUM).cancel()).isFalse();
          }
          window.fence();
          if (world.rank() == 0) {
            assertThat(sums).isEqualTo(Arrays.stream(own).map(x -> 8 * RANKS * x).toArray());
          }
        });
  }

  @Test
  default void fourRanksIncrementingSeeEveryOldValueOnceWhileTheTargetComputes() {
    int each = 10_000;
    long[] counter = new long[1];
    AtomicIntegerArray seen = new AtomicIntegerArray(4 * each);
    CountDownLatch working = new CountDownLatch(4);
    withWindow(
        (world, window) -> {
          Region region = OnJob.ofRankZero(world, window, Slice.of(counter));
          if (world.rank() == 0) {
            while (working.getCount() > 0 && !Thread.currentThread().isInterrupted()) {
              Thread.onSpinWait();
            }
            return;
          }
          try {
            for (int done = 0; done < each; done += 500) {
              Stream.generate(() -> window.fetchAndOp(1, region, 0, Op.SUM))
                  .limit(500)
                  .toList()
                  .forEach(old -> seen.incrementAndGet(old.await().intValue()));
            }
          } finally {
            working.countDown();
          }
        });
    assertThat(counter).containsExactly(4L * each);
    assertThat(IntStream.range(0, seen.length()).filter(old -> seen.get(old) != 1)).isEmpty();
  }

  @Test
  default void exactlyOneRankWinsEachCompareAndExchange() {
    withWindow(
        (world, window) -> {
          int[] winners = {-1, -1, -1, -1, -1, -1};
          Region region = OnJob.ofRankZero(world, window, Slice.of(winners));
          long[] believed = new long[winners.length];
          for (int i = 0; i < winners.length; i++) {
            long old = window.compareAndExchange(-1, world.rank(), region, i).await();
            believed[i] = old == -1 ? world.rank() : old;
          }
          window.fence();
          world.broadcast(Slice.of(winners), 0);
          assertThat(believed).isEqualTo(Arrays.stream(winners).asLongStream().toArray());
        });
  }

  @Test
  default void atomicsApplyEveryBuiltInOpInTheElementsOwnWidth() {
    withWindow(
        (world, window) -> {
          Region region = OnJob.ofRankZero(world, window, Slice.of(new byte[] {0, 127}));
          if (world.rank() != 1) {
            return;
          }
          Op[] ops = {
            Op.SUM, Op.MAX, Op.PRODUCT, Op.MIN, Op.OR, Op.AND, Op.XOR, Op.REPLACE, Op.SUM
          };
          long[] operands = {1, 3, 4, 10, 5, 6, 3, -2, 0};
          assertThat(
                  IntStream.range(0, ops.length)
                      .mapToLong(i -> window.fetchAndOp(operands[i], region, 1, ops[i]).await()))
              .containsExactly(127L, -128L, 3L, 12L, 10L, 15L, 6L, 5L, -2L);

          assertThat(window.fetchAndOp(5, region, 0, Op.REPLACE).await()).isZero();
          assertThat(window.fetchAndOp(0x80, region, 0, Op.OR).await()).isEqualTo(5);
          assertThat(window.fetchAndOp(~0x80, region, 0, Op.AND).await()).isEqualTo(5 - 128);
          assertThat(window.fetchAndOp(0, region, 0, Op.SUM).await()).isEqualTo(5);
        });
  }

  @Test
  default void aWrongAccessFailsAtTheOriginAndLeavesTheTargetUnharmed() {
    withWindow(
        (world, window) -> {
          double[] memory = new double[6];
          Region region = OnJob.ofRankZero(world, window, Slice.of(memory, 1, 4));
          Slice two = Slice.of(new double[] {1, 1});
          for (long offset : new long[] {-1, 3, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE}) {
            refused("outside", window.put(two, region, offset)::await);
            refused("outside", window.get(region, offset, two)::await);
          }
          window.put(Slice.of(new double[0]), region, 4).await();
          assertThatThrownBy(window.put(Slice.of(new long[] {1}), region, 0)::await)
              .isInstanceOf(MismatchException.class);
          assertThatThrownBy(window.fetchAndOp(1, region, 0, Op.SUM)::await)
              .isInstanceOf(MismatchException.class);
          refused("built-in", () -> window.accumulate(two, region, 0, Op.ofDouble(Math::max)));
          refused("does not apply", () -> window.accumulate(two, region, 0, Op.XOR));
          refused("overlap", () -> window.get(region, 0, two.strided(2, 1, 0)));
          refused(
              "read-only",
              () -> window.attach(Slice.of(ByteBuffer.allocate(1).asReadOnlyBuffer())));
          refused("the target is 5", () -> window.lock(RANKS));
          refused("the target is -1", () -> window.flush(-1));
          try (Communicator twin = world.duplicate();
              Window stranger = twin.newWindow();
              Window sibling = world.newWindow()) {
            refused("of this window", () -> stranger.put(two, region, 0));
            refused("of this window", () -> sibling.put(two, region, 0));
          }
          window.fence();
          assertThat(memory).containsOnly(0);
        });
  }

  @Test
  default void aFlushReportsOnceAFailureThatNobodyLookedAt() {
    withWindow(
        (world, window) -> {
          Region region = OnJob.ofRankZero(world, window, Slice.of(new int[1]));
          assertThat(window.put(Slice.of(new int[2]), region, 0).isDone()).isTrue();
          refused("outside", () -> window.flush(0));
          window.flush();
        });
  }

  @Test
  default void aFenceThatReportsAFailureStillMeetsTheOtherRanks() {
    withWindow(
        (world, window) -> {
          Region region = OnJob.ofRankZero(world, window, Slice.of(new int[1]));
          if (world.rank() == 1) {
            assertThat(window.put(Slice.of(new int[2]), region, 0).isDone()).isTrue();
            refused("outside", window::fence);
          } else {
            window.fence();
          }
          assertThat(world.allReduce(1, Op.SUM)).isEqualTo(RANKS);
        });
  }

  @Test
  default void anInterruptedFenceRevokesTheCommunicatorAndWithItTheWindow() {
    job()
        .run(
            rank -> {
              Communicator world = rank.world();
              Communicator twin = world.duplicate();
              try (Window window = twin.newWindow()) {
                Slice memory = Slice.of(new long[1 << 18]);
                Region region = OnJob.ofRankZero(twin, window, memory);
                world.barrier();
                if (world.rank() == 1) {
                  Event<Void> put = window.put(memory, region, 0);
                  Thread.currentThread().interrupt();
                  assertThatThrownBy(window::fence).isInstanceOf(WaitInterruptedException.class);
                  assertThat(Thread.interrupted()).isTrue();
                  assertThat(put.isDone()).isTrue();
                }
                assertThatThrownBy(() -> twin.probe(ANY_SOURCE, 0))
                    .isInstanceOf(RevokedException.class);
                assertThatThrownBy(() -> window.get(region, 0, memory).await())
                    .isInstanceOf(RevokedException.class);
              }
            });
  }

  private static void refused(String why, ThrowingCallable call) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(why);
  }
}
