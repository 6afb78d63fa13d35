package io.muster.test.windows;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.runtime.event.Driver;
import io.muster.runtime.facade.RankFacade;
import io.muster.test.LocalJob;
import io.muster.test.messages.Threads;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Windows among the ranks of one JVM. */
class OneJvmWindowTest {
  /** The fence is on a window of one rank, since a rank that has to sleep needs the JVM's lock. */
  @Test
  void aRankThatHasUsedATargetBeforeNeedsNoLockOfTheJvm() {
    CyclicBarrier step = new CyclicBarrier(2);
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, 2)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            Window alone = world.split(world.rank(), 0).newWindow();
            Window window = world.newWindow();
            Region region = OnJob.ofRankZero(world, window, Slice.of(new long[3]));
            for (int i = 0; world.rank() == 1 && i < 10; i++) {
              useEveryCall(window, alone, region);
            }
            step.await();
            if (world.rank() == 0) {
              Driver jvm = ((RankFacade) rank).rankRun().engine().driver();
              jvm.lock();
              try {
                step.await();
                step.await();
              } finally {
                jvm.unlock();
              }
            } else {
              step.await();
              useEveryCall(window, alone, region);
              step.await();
            }
          });
    }
  }

  private static void useEveryCall(Window window, Window alone, Region region) {
    Slice data = Slice.of(new long[] {1, 2, 3});
    long[] got = new long[3];
    try (Window.Lock lock = window.lock(0)) {
      window.put(data, region, 0).await();
      window.accumulate(data, region, 0, Op.SUM);
      window.getAndAccumulate(data, Slice.of(got), region, 0, Op.PRODUCT);
      window.flush(0);
    }
    assertThat(got).containsExactly(2, 4, 6);
    try (Window.Lock all = window.lockAll()) {
      assertThat(window.fetchAndOp(5, region, 0, Op.SUM).await()).isEqualTo(2);
      assertThat(window.compareAndExchange(8, 9, region, 1).await()).isEqualTo(8);
      window.get(region, 0, Slice.of(got));
      window.flush();
    }
    alone.fence();
    assertThat(got).containsExactly(7, 9, 18);
  }

  /** The threads of a rank take turns at its one seat in the lock word. */
  @Test
  void threadsOfSeveralRanksThatShareALockNeverMeetAWriter() {
    AtomicInteger readers = new AtomicInteger();
    long[] counter = new long[1];
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, 2)) {
      job.run(
          rank -> {
            try (Window window = rank.world().newWindow()) {
              Threads.inParallel(
                  2,
                  thread -> {
                    for (int i = 0; i < 2_000; i++) {
                      try (Window.Lock lock = window.lock(0)) {
                        assertThat(readers).hasValue(0);
                        counter[0]++;
                      }
                      try (Window.Lock lock = window.lockShared(0)) {
                        readers.incrementAndGet();
                        readers.decrementAndGet();
                      }
                    }
                  });
              window.fence();
            }
          });
    }
    assertThat(counter).containsExactly(8_000);
  }
}
