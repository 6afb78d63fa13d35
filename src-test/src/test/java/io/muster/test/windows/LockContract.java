package io.muster.test.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Event;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.Program;
import io.muster.RankFailedException;
import io.muster.Region;
import io.muster.Slice;
import io.muster.WaitInterruptedException;
import io.muster.Window;
import io.muster.test.messages.Threads;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Shared and exclusive locks. */
interface LockContract extends OnJob {
  @Test
  default void aGetAnAddAndAPutUnderALockLoseNoUpdate() {
    int each = 40;
    long[] counter = new long[1];
    withWindow(
        (world, window) -> {
          Region region = OnJob.ofRankZero(world, window, Slice.of(counter));
          for (int i = 0; i < each; i++) {
            Event<Void> put;
            try (Window.Lock lock = window.lock(0)) {
              if (world.rank() == 0) {
                counter[0]++;
                continue;
              }
              long[] value = new long[1];
              window.get(region, 0, Slice.of(value)).await();
              value[0]++;
              put = window.put(Slice.of(value), region, 0);
            }
            assertThat(put.isDone()).isTrue();
          }
        });
    assertThat(counter).containsExactly((long) RANKS * each);
  }

  @Test
  default void sharedLocksAreHeldTogetherAndOtherWindowsAreApart() {
    withWindow(
        (world, window) -> {
          try (Window other = world.newWindow();
              Window.Lock all = window.lockAll();
              Window.Lock shared = window.lockShared(0);
              Window.Lock exclusive = other.lock(world.rank())) {
            assertThat(world.allReduce(1, Op.SUM)).isEqualTo(RANKS);
          }
        });
  }

  /**
   * While rank 0 holds a shared lock, a writer, a reader, a writer and a reader line up. A thread
   * that waits has sent its request, and a message that its rank sends next travels behind it.
   */
  @Test
  default void locksAreGrantedInTheOrderAskedSoReadersCannotStarveAWriter() {
    List<Integer> order = new CopyOnWriteArrayList<>();
    Slice nothing = Slice.of(new int[0]);
    withWindow(
        (world, window) -> {
          int me = world.rank();
          if (me == 0) {
            try (Window.Lock first = window.lockShared(0)) {
              for (int next = 1; next < RANKS; next++) {
                world.sendReceive(nothing, next, nothing, next, 0);
              }
              order.add(0);
            }
            return;
          }
          world.receive(nothing, 0, 0);
          FutureTask<Void> turn =
              new FutureTask<>(
                  () -> {
                    try (Window.Lock lock = me % 2 == 1 ? window.lock(0) : window.lockShared(0)) {
                      order.add(me);
                    }
                  },
                  null);
          Thread asker = new Thread(turn, "asker");
          asker.start();
          Threads.until(() -> turn.isDone() || isAwaitingAnEvent(asker));
          world.send(nothing, 0, 0);
          turn.get();
        });
    assertThat(order).containsExactly(0, 1, 2, 3, 4);
  }

  private static boolean isAwaitingAnEvent(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(
            frame ->
                frame.getClassName().startsWith("io.muster.")
                    && frame.getMethodName().equals("await"));
  }

  @Test
  default void lockAllAndExclusiveLocksNeverWaitInACircle() {
    AtomicIntegerArray writers = new AtomicIntegerArray(RANKS);
    withWindow(
        (world, window) -> {
          for (int i = 0; i < 15; i++) {
            int target = (i + world.rank()) % RANKS;
            boolean reads = (i + world.rank()) % 3 == 0;
            try (Window.Lock lock = reads ? window.lockAll() : window.lock(target)) {
              assertThat(writers.getAndAdd(target, reads ? 0 : 1)).isZero();
              window.flush(target);
              assertThat(writers.addAndGet(target, reads ? 0 : -1)).isZero();
            }
          }
        });
  }

  @Test
  default void anInterruptedWaiterLeavesTheLineAndCloseFreesWhatIsHeld() {
    withWindow(
        (world, window) -> {
          Window.Lock held = world.rank() == 1 ? window.lock(3) : null;
          world.barrier();
          if (world.rank() == 0) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(window::lockAll).isInstanceOf(WaitInterruptedException.class);
            assertThat(Thread.interrupted()).isTrue();
          }
          world.barrier();
          if (held != null) {
            window.close();
            held.close();
          } else {
            IntStream.range(0, RANKS).forEach(target -> window.lock(target).close());
          }
        });
  }

  @Test
  default void aLockIsFreedWhenItsHolderDiesAndAccessToTheDeadFails() {
    AtomicInteger survivors = new AtomicInteger();
    Program program =
        rank -> {
          Window window = rank.world().newWindow();
          if (rank.id() == 1) {
            Region region = window.attach(Slice.of(new int[1]));
            window.lock(0);
            IntStream.of(0, 2, 3, 4).forEach(to -> rank.world().sendObject(region, to, 0));
            IntStream.of(0, 2, 3, 4)
                .forEach(from -> rank.world().receiveObject(int.class, from, 0));
            throw new IllegalStateException("the holder gives up");
          }
          Region lost = rank.world().receiveObject(Region.class, 1, 0).value();
          rank.world().sendObject(0, 1, 0);
          window.lock(0).close();
          assertThatThrownBy(() -> rank.world().probe(1, 0))
              .isInstanceOf(RankFailedException.class);
          assertThatThrownBy(window.fetchAndOp(1, lost, 0, Op.SUM)::await)
              .isInstanceOf(RankFailedException.class);
          assertThatThrownBy(window::lockAll).isInstanceOf(RankFailedException.class);
          assertThatThrownBy(window::fence).isInstanceOf(RankFailedException.class);
          window.lock(0).close();
          survivors.incrementAndGet();
        };
    assertThatThrownBy(() -> job().run(program))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining("the holder gives up");
    assertThat(survivors).hasValue(RANKS - 1);
  }
}
