package io.muster.test.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.MismatchException;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.test.LocalJob.Link;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Allocated memory, views of it, and direct origins beside those that send messages. */
interface AllocationContract extends OnJob {
  Link link();

  /** Tells whether this rank can map what rank 0 allocates. */
  private boolean isNearRankZero(Communicator world) {
    return world.rank() == 0 || link() == Link.IN_JVM || link() == Link.SHARED_MEMORY;
  }

  @Test
  default void allocatedMemoryIsZeroedAndInNativeOrder() {
    withWindow(
        (world, window) -> {
          for (int bytes : new int[] {0, 1, 100_001}) {
            ByteBuffer memory = window.allocate(bytes);
            assertThat(memory).isEqualTo(ByteBuffer.allocate(bytes));
            assertThat(memory.capacity()).isEqualTo(bytes);
            assertThat(memory.order()).isEqualTo(ByteOrder.nativeOrder());
            Region own = window.attach(Slice.of(memory));
            assertThat(window.view(own)).contains(memory);
          }
          for (int bytes : new int[] {-1, Integer.MAX_VALUE}) {
            assertThatIllegalArgumentException()
                .isThrownBy(() -> window.allocate(bytes))
                .withMessageContaining("not " + bytes);
          }
        });
  }

  @Test
  default void aViewIsTheRegionsMemoryAndStaysSafeAfterTheDetachAndTheClose() {
    withWindow(
        (world, window) -> {
          int me = world.rank();
          IntBuffer all = window.allocate(4 * (RANKS + 3)).asIntBuffer();
          Region region = OnJob.ofRankZero(world, window, Slice.of(all.slice(2, RANKS)));
          Optional<ByteBuffer> view = window.view(region);
          assertThat(view.isPresent()).isEqualTo(isNearRankZero(world));
          view.ifPresentOrElse(
              bytes -> bytes.putInt(4 * me, 10 + me),
              () -> window.put(Slice.of(new int[] {10 + me}), region, me));
          window.fence();
          IntBuffer written = IntBuffer.wrap(new int[] {0, 0, 10, 11, 12, 13, 14, 0});
          if (me == 0) {
            assertThat(all).isEqualTo(written);
            window.detach(region);
          }
          window.fence();
          assertThat(window.view(region)).isEmpty();
          assertThatIllegalStateException()
              .isThrownBy(window.put(Slice.of(new int[] {-1}), region, 0)::await)
              .withMessageContaining("detached");
          window.fence();
          window.close();
          assertThatIllegalStateException().isThrownBy(() -> window.view(region));
          assertThatIllegalStateException().isThrownBy(() -> window.allocate(8));
          view.ifPresent(
              bytes -> assertThat(bytes.asIntBuffer()).isEqualTo(written.slice(2, RANKS)));
        });
  }

  @Test
  default void onlyAnUnbrokenPartOfAllocatedMemoryHasAView() {
    withWindow(
        (world, window) -> {
          for (Slice memory :
              List.of(
                  Slice.of(new long[4]),
                  Slice.of(ByteBuffer.allocateDirect(32)),
                  Slice.of(window.allocate(32)).strided(2, 1, 2))) {
            assertThat(window.view(OnJob.ofRankZero(world, window, memory))).isEmpty();
          }
        });
  }

  @Test
  default void anyViewOfAllocatedMemoryCanBeAttachedInAnyOrderAndAlignment() {
    withWindow(
        (world, window) -> {
          for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            for (int first : new int[] {8, 3}) {
              ByteBuffer bytes = window.allocate(64).slice(first, 24).order(order);
              Region region = OnJob.ofRankZero(world, window, Slice.of(bytes.asDoubleBuffer()));
              window.accumulate(Slice.of(new double[] {0.5, 2}), region, 0, Op.SUM);
              window.accumulate(Slice.of(new double[] {world.rank()}), region, 2, Op.MAX);
              window.fence();
              double[] got = new double[3];
              window.get(region, 0, Slice.of(got)).await();
              assertThat(got).containsExactly(2.5, 10, 4);
              ByteBuffer seen = world.rank() == 0 ? bytes : window.view(region).orElse(null);
              assertThat(seen == null || seen.getDouble(8) == 10).isTrue();
            }
          }
        });
  }

  /** More than an allocation's table has slots for, so that the last go by message. */
  @Test
  default void oneAllocationHoldsManyRegionsAndAStaleOneNeverNamesANewOne() {
    withWindow(
        (world, window) -> {
          LongBuffer cells = window.allocate(8).asLongBuffer();
          Region stale = OnJob.ofRankZero(world, window, Slice.of(cells));
          window.fetchAndOp(0, stale, 0, Op.SUM).await();
          window.fence();
          List<Region> regions = null;
          if (world.rank() == 0) {
            window.detach(stale);
            regions = IntStream.range(0, 80).mapToObj(i -> window.attach(Slice.of(cells))).toList();
          }
          for (Region region : world.broadcastObject(regions, 0)) {
            window.fetchAndOp(1, region, 0, Op.SUM);
          }
          assertThatIllegalStateException()
              .isThrownBy(window.fetchAndOp(1, stale, 0, Op.SUM)::await);
          window.fence();
          assertThat(cells.get(0)).isEqualTo(world.rank() == 0 ? 80 * RANKS : 0);
        });
  }

  @Test
  default void aWrongAccessToAllocatedMemoryFailsItsEventAndTheNextFlush() {
    withWindow(
        (world, window) -> {
          LongBuffer memory = window.allocate(32).asLongBuffer();
          Region region = OnJob.ofRankZero(world, window, Slice.of(memory.slice(1, 2)));
          assertThatIllegalArgumentException()
              .isThrownBy(window.fetchAndOp(1, region, -1, Op.SUM)::await);
          assertThatThrownBy(window.put(Slice.of(new double[] {1}), region, 0)::await)
              .isInstanceOf(MismatchException.class);
          assertThat(window.put(Slice.of(new long[] {1, 1}), region, 1).isDone()).isTrue();
          window.put(Slice.of(new long[] {0}), region, 0).await();
          assertThatIllegalArgumentException().isThrownBy(window::flush);
          window.fence();
          assertThat(memory).isEqualTo(LongBuffer.allocate(4));
        });
  }

  @Test
  default void aViewMayBeTheSourceOfAPutThatOverlapsIt() {
    int length = 20_000;
    withWindow(
        (world, window) -> {
          LongBuffer memory = window.allocate(8 * length).asLongBuffer();
          memory.put(0, LongStream.range(0, length).toArray());
          Region region = OnJob.ofRankZero(world, window, Slice.of(memory));
          if (world.rank() == (link() == Link.TCP || link() == Link.PEKKO ? 0 : 1)) {
            LongBuffer view = window.view(region).orElseThrow().asLongBuffer();
            window.put(Slice.of(view.slice(0, length - 1)), region, 1).await();
            long[] got = new long[length];
            window.get(region, 0, Slice.of(got)).await();
            assertThat(Arrays.copyOfRange(got, 1, length))
                .isEqualTo(LongStream.range(0, length - 1).toArray());
          }
        });
  }

  /**
   * The shift exceeds the room of any link, so the target writes while the source is being read.
   */
  @Test
  default void aSliceMayOverlapARegionThatHasNoView() {
    int shift = 150_000;
    int length = 2 * shift;
    long[] counted = LongStream.range(0, shift + length).toArray();
    long[] shifted = counted.clone();
    System.arraycopy(counted, 0, shifted, shift, length);
    withWindow(
        (world, window) -> {
          LongBuffer own =
              window.allocate(world.rank() == 0 ? 8 * counted.length : 0).asLongBuffer();
          Region whole = OnJob.ofRankZero(world, window, Slice.of(own));
          int viewer = link() == Link.TCP || link() == Link.PEKKO ? 0 : 1;
          LongBuffer memory =
              world.rank() == viewer ? window.view(whole).orElseThrow().asLongBuffer() : own;
          // First the owner of the memory is the target, and then the rank that has a view of it.
          for (int target : new int[] {0, viewer}) {
            Region joined =
                world.broadcastObject(
                    world.rank() == target ? window.attach(inTwoParts(memory)) : null, target);
            if (world.rank() == viewer - target) {
              assertThat(window.view(joined)).isEmpty();
              Slice low = Slice.of(memory.slice(0, length));
              Slice high = Slice.of(memory.slice(shift, length));
              Slice zeros = Slice.of(new long[length]);
              Map<String, Supplier<Event<Void>>> ways =
                  Map.of(
                      "put", () -> window.put(low, joined, shift),
                      "get", () -> window.get(joined, 0, high),
                      "operands",
                          () ->
                              window.getAndAccumulate(
                                  low, Slice.of(new long[length]), joined, shift, Op.REPLACE),
                      "previous", () -> window.getAndAccumulate(zeros, high, joined, 0, Op.SUM));
              ways.forEach(
                  (name, way) -> {
                    memory.put(0, counted);
                    way.get().await();
                    assertThat(memory.mismatch(LongBuffer.wrap(shifted)))
                        .as("the first wrong index, with an overlapping %s", name)
                        .isEqualTo(-1);
                  });
            }
            world.barrier();
          }
        });
  }

  private static Slice inTwoParts(LongBuffer memory) {
    return Slice.concat(
        Slice.of(memory.slice(0, 7)), Slice.of(memory.slice(7, memory.capacity() - 7)));
  }

  @Test
  default void directOriginsAndMessagesLoseNoUpdateOfEachOther() {
    withWindow(
        (world, window) -> {
          int rounds = link() == Link.PEKKO ? 4 : 20;
          int length = Hammer.LENGTH + 2;
          Hammer.run(world, window, Slice.of(new long[length]), rounds);
          Hammer.run(world, window, Slice.of(window.allocate(8 * length).asLongBuffer()), rounds);
        });
  }

  /** A rank that polls with an atomic read must not write the old value back over the put. */
  @Test
  default void aPutIsNotLostToAnAtomicOperationBesideIt() {
    withWindow(
        (world, window) -> {
          Region flag =
              world
                  .allGatherObject(window.attach(Slice.of(window.allocate(8).asLongBuffer())))
                  .get(1);
          int last = link() == Link.PEKKO ? 20 : 200;
          for (long value = 1; world.rank() == 0 && value <= last; value++) {
            window.put(Slice.of(new long[] {value}), flag, 0);
            assertThat(window.fetchAndOp(0, flag, 0, Op.SUM).await()).isEqualTo(value);
          }
          while (world.rank() == 2 && window.fetchAndOp(0, flag, 0, Op.SUM).await() < last) {
            Thread.yield();
          }
        });
  }
}
