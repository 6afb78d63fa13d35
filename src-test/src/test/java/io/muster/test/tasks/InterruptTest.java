package io.muster.test.tasks;

import static io.muster.test.tasks.FarmingTest.onRankZero;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Rank;
import io.muster.test.LocalJob;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each JVM has one worker, so a later task runs on the thread that was interrupted. */
class InterruptTest {
  private static final Semaphore STARTED = new Semaphore(0);
  private static final Semaphore GO_ON = new Semaphore(0);

  @AutoClose
  private static final LocalJob JOB =
      LocalJob.start(LocalJob.Link.SHARED_MEMORY, Map.of("muster.workers", "1"), null, 1, 1);

  @Test
  void theEventFailsAtOnceAndTheTaskIsInterrupted() {
    JOB.run(
        onRankZero(
            rank -> {
              Communicator world = rank.world();
              for (int target = -1; target < 2; target++) {
                Event<Boolean> task =
                    target < 0
                        ? world.submit(InterruptTest::neverConverge)
                        : world.submit(target, InterruptTest::neverConverge);
                Event<Boolean> dependent = world.submit(there -> task.await());
                STARTED.acquire();

                assertThat(task.cancel(false)).isFalse();
                assertThat(task.cancel(true)).isTrue();
                assertThat(task.cancel(true)).isFalse();
                assertThat(task.isDone()).isTrue();
                assertThatThrownBy(dependent::await).isInstanceOf(CancellationException.class);
                GO_ON.release();
              }
            }));
    assertThat(GO_ON.availablePermits()).isZero();
  }

  private static boolean neverConverge(Rank rank) {
    STARTED.release();
    while (!Thread.currentThread().isInterrupted()) {
      Thread.yield();
    }
    GO_ON.acquireUninterruptibly();
    throw new IllegalStateException("this does not fail the run");
  }

  @Test
  void aTaskThatWaitsInACallIsStoppedToo() {
    JOB.run(
        onRankZero(
            rank -> {
              Event<Object> task =
                  rank.world()
                      .submit(
                          1,
                          there -> {
                            STARTED.release();
                            return there.world().receiveObject(Object.class, 0, 0);
                          });
              STARTED.acquire();
              assertThat(task.cancel(true)).isTrue();
            }));
  }

  @Test
  void anInterruptNeverReachesALaterTask() {
    JOB.run(
        onRankZero(
            rank -> {
              for (int i = 0; i < 1000; i++) {
                int spins = i % 50 * 20;
                Event<Boolean> victim = rank.world().submit(i % 2, there -> spin(spins));
                Event<Boolean> next = rank.world().submit(i % 2, there -> spin(500));
                spin(i % 37 * 30);
                victim.cancel(true);
                assertThat(next.await()).isFalse();
              }
            }));
  }

  private static boolean spin(int times) {
    for (int i = 0; i < times; i++) {
      Thread.onSpinWait();
    }
    return Thread.currentThread().isInterrupted();
  }
}
