package io.muster.test.windows;

import static io.muster.Communicator.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Memory that is attached to a window after its making, and perhaps never detached. */
interface DynamicWindowContract extends OnJob {
  @Test
  default void aDynamicWindowServes1000AwaitedGetsAndClosesWithoutADetach() {
    getRankZerosValue((window, get) -> get.await());
  }

  @Test
  default void aDynamicWindowServes1000FlushedGetsAndClosesWithoutADetach() {
    getRankZerosValue((window, get) -> window.flush(0));
  }

  private void getRankZerosValue(BiConsumer<Window, Event<Void>> complete) {
    withWindow(
        (world, window) -> {
          List<Region> regions =
              world.allGatherObject(window.attach(Slice.of(new int[] {world.rank()})));
          assertThat(regions).extracting(Region::rank).containsExactly(0, 1, 2, 3, 4);
          try (Window.Lock all = window.lockAll()) {
            for (int i = 0; world.rank() == 1 && i < 1000; i++) {
              int[] value = {-1};
              complete.accept(window, window.get(regions.get(0), 0, Slice.of(value)));
              assertThat(value).containsExactly(0);
            }
          }
        });
  }

  @Test
  default void aDynamicWindowWithNothingAttachedLocksFlushesAndCloses() {
    withWindow(
        (world, window) -> {
          try (Window.Lock all = window.lockAll()) {
            window.flush(0);
            window.flush();
          }
          window.fence();
          window.close();
          assertThatIllegalStateException()
              .isThrownBy(window::flush)
              .withMessageContaining("closed");
        });
  }

  @Test
  default void manyRegionsComeAndGoAndAStaleOneReachesNoMemory() {
    withWindow(
        (world, window) -> {
          int[] cells = new int[300];
          List<Region> own = new ArrayList<>();
          for (int i = 0; i < cells.length; i++) {
            own.add(window.attach(Slice.of(cells, i, 1)));
            if (i % 3 == 0) {
              window.detach(own.get(i));
            }
          }
          List<Region> next = world.allGatherObject(own).get((world.rank() + 1) % RANKS);
          List<Event<Void>> puts =
              next.stream().map(region -> window.put(Slice.of(new int[] {7}), region, 0)).toList();
          for (int i = 0; i < cells.length; i += 3) {
            assertThatIllegalStateException()
                .isThrownBy(puts.get(i)::await)
                .withMessageContaining("detached");
          }
          window.fence();
          assertThat(cells)
              .isEqualTo(IntStream.range(0, 300).map(i -> i % 3 == 0 ? 0 : 7).toArray());
          assertThatIllegalStateException().isThrownBy(() -> window.detach(own.get(0)));
          assertThatIllegalArgumentException().isThrownBy(() -> window.detach(next.get(1)));
        });
  }

  @Test
  default void closeFlushesThenDetaches() {
    withWindow(
        (world, window) -> {
          int[] memory = new int[100_000];
          Region region = OnJob.ofRankZero(world, window, Slice.of(memory));
          if (world.rank() == 1) {
            Event<Void> put =
                window.put(Slice.of(IntStream.range(0, 100_000).toArray()), region, 0);
            window.close();
            assertThat(put.isDone()).isTrue();
          }
          world.barrier();
          if (world.rank() == 0) {
            assertThat(memory[99_999]).isEqualTo(99_999);
            window.close();
          }
          world.barrier();
          if (world.rank() == 2) {
            assertThatIllegalStateException()
                .isThrownBy(window.get(region, 0, Slice.of(memory))::await);
          }
        });
  }

  /** Rank 0 detaches once the first access has arrived, and then takes its memory back. */
  @Test
  default void aDetachThatRacesWithAccessGivesOldDataOrACleanErrorAndNothingIsWrittenAfterIt() {
    int half = 60_000;
    long[] old = LongStream.range(0, half).toArray();
    long[] reused = new long[2 * half];
    Arrays.fill(reused, -1);
    withWindow(
        (world, window) -> {
          for (int round = 0; round < 8; round++) {
            long[] memory = Arrays.copyOf(old, 2 * half);
            Region region = OnJob.ofRankZero(world, window, Slice.of(memory));
            if (world.rank() == 0) {
              world.receive(Slice.of(new int[0]), 1 + round % 4, round);
              window.detach(region);
              Arrays.fill(memory, -1);
            } else {
              Slice written = Slice.of(old);
              Supplier<Event<?>> access =
                  switch (world.rank()) {
                    case 1 -> () -> window.put(written, region, half);
                    case 2 -> () -> window.accumulate(written, region, half, Op.SUM);
                    case 3 -> () -> window.fetchAndOp(1, region, half, Op.SUM);
                    default -> () -> getAndCompare(window, region, old);
                  };
              accessUntilDetached(world, access, round);
            }
            window.fence();
            if (world.rank() == 0) {
              assertThat(memory).isEqualTo(reused);
            }
          }
        });
  }

  private static Event<?> getAndCompare(Window window, Region region, long[] old) {
    long[] got = new long[old.length];
    return window.get(region, 0, Slice.of(got)).map(done -> assertThat(got).isEqualTo(old) != null);
  }

  private static void accessUntilDetached(Communicator world, Supplier<Event<?>> access, int tag) {
    assertThatIllegalStateException()
        .isThrownBy(
            () -> {
              for (int to = world.rank() == 1 + tag % 4 ? 0 : NO_RANK; ; to = NO_RANK) {
                Event<?> event = access.get();
                world.send(Slice.of(new int[0]), to, tag);
                event.await();
              }
            })
        .withMessageContaining("detached");
  }

  @Test
  default void aRankThatHasReturnedStillServesItsWindow() {
    job()
        .run(
            rank -> {
              Window window = rank.world().newWindow();
              Region region = OnJob.ofRankZero(rank.world(), window, Slice.of(new int[] {42}));
              if (rank.id() != 0) {
                // An agreement ends without rank 0 only once that has returned.
                rank.world().agree(true);
                assertThat(window.fetchAndOp(0, region, 0, Op.SUM).await()).isEqualTo(42);
              }
            });
  }
}
