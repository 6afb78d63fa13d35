package io.muster.test.containment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.Region;
import io.muster.Slice;
import io.muster.UserEvent;
import io.muster.WaitInterruptedException;
import io.muster.Window;
import io.muster.test.LocalJob;
import io.muster.test.messages.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rank 0 sends 100 values of 64 KiB to rank 1, or asks for them, against bounds of 256 KiB. */
class BackPressureTest {
  private static final int VALUES = 100;
  private static final int BYTES = 64 << 10;
  private static final int WITHIN_BOUND = 5;
  private static final Map<String, String> BOUNDS =
      Map.of(
          "muster.queue-bytes", "256KiB",
          "muster.event-bytes", "256KiB",
          "muster.barrier-bytes", "256KiB",
          "muster.workers", "1");
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static final Semaphore GO_ON = new Semaphore(0);

  @AutoClose
  private static final LocalJob JOB =
      LocalJob.start(LocalJob.Link.SHARED_MEMORY, BOUNDS, null, 1, 1);

  @BeforeEach
  void forgetEarlierTests() {
    COUNT.set(0);
    GO_ON.drainPermits();
  }

  @Test
  void aSubmitterWaitsUntilTheTargetStartsItsTasksAndTheStatusSaysSo() {
    JOB.run(
        rank -> {
          if (rank.id() == 0) {
            assertThat(flood(rank.world()))
                .allSatisfy(task -> assertThat(task.await()).isEqualTo(BYTES));
          } else {
            awaitStatus("submit(to 1), until it starts queued tasks (muster.queue-bytes)");
            assertThat(COUNT).hasValueLessThanOrEqualTo(WITHIN_BOUND);
            GO_ON.release(VALUES);
          }
        });
  }

  @Test
  void aWaitingSubmitterCanBeInterrupted() {
    JOB.run(
        rank -> {
          if (rank.id() == 0) {
            Threads.interruptWhen(() -> JOB.job(0).status().contains("muster.queue-bytes"));
            assertThatThrownBy(() -> flood(rank.world()))
                .isInstanceOf(WaitInterruptedException.class);
            assertThat(Thread.interrupted()).isTrue();
            GO_ON.release(VALUES);
          }
        });
  }

  @Test
  void aWaitingSubmitterHearsOfTheTargetsDeath() {
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, BOUNDS, null, 2)) {
      job.run(
          rank -> {
            if (rank.id() == 1) {
              Threads.until(() -> job.job(0).status().contains("muster.queue-bytes"));
              rank.crash();
            }
            Event<Integer> last = flood(rank.world()).get(VALUES - 1);
            assertThatThrownBy(last::await).isInstanceOf(RankFailedException.class);
            rank.world().acknowledgeFailures();
            GO_ON.release(VALUES);
          });
    }
  }

  private static List<Event<Integer>> flood(Communicator world) {
    byte[] block = new byte[BYTES];
    List<Event<Integer>> tasks = new ArrayList<>();
    for (int i = 0; i < VALUES; i++) {
      tasks.add(
          world.submit(
              1,
              there -> {
                GO_ON.acquire();
                return block.length;
              }));
      COUNT.incrementAndGet();
    }
    return tasks;
  }

  @Test
  void tasksThatBecomeReadyTogetherStayWithTheirSubmitterWhereTheyCanBeCancelled() {
    JOB.run(
        rank -> {
          if (rank.id() == 0) {
            byte[] block = new byte[BYTES];
            UserEvent<Void> gate = rank.world().newEvent();
            List<Event<Integer>> tasks = new ArrayList<>();
            for (int i = 0; i < VALUES; i++) {
              tasks.add(
                  rank.world()
                      .submit(
                          1,
                          there -> {
                            COUNT.incrementAndGet();
                            GO_ON.acquire();
                            return block.length;
                          },
                          gate));
            }
            gate.trigger(null);
            Threads.until(() -> COUNT.get() == 1);
            assertThat(tasks.remove(VALUES - 1).cancel()).isTrue();
            assertThat(JOB.job(1).counters().pendingTasks()).isLessThanOrEqualTo(WITHIN_BOUND);
            GO_ON.release(VALUES);
            Event.all(tasks).await();
          }
        });
    assertThat(COUNT).hasValue(VALUES - 1);
  }

  @Test
  void runningTasksMayWaitForOthersThatAreFarBeyondTheBound() {
    JOB.run(
        rank -> {
          Barrier<Void> meeting = rank.world().newBarrier(VALUES);
          if (rank.id() == 0) {
            byte[] block = new byte[BYTES];
            List<Event<Integer>> tasks = new ArrayList<>();
            for (int i = 0; i < VALUES; i++) {
              tasks.add(
                  rank.world()
                      .submit(
                          1,
                          there -> {
                            meeting.arrive(0, null);
                            meeting.result(0).await();
                            return block.length;
                          }));
            }
            assertThat(tasks).allSatisfy(task -> assertThat(task.await()).isEqualTo(BYTES));
          }
        });
  }

  @Test
  void aTreeOfTasksFarBeyondTheBoundDoesNotUseUpTheThreads() {
    JOB.run(rank -> branch(rank, 13));
    assertThat(COUNT).hasValue(2 << 13);
  }

  private static Void branch(Rank rank, int levels) {
    if (levels == 0) {
      COUNT.incrementAndGet();
    }
    for (int i = 0; i < 2 && levels > 0; i++) {
      rank.world().submit(1, there -> branch(there, levels - 1));
    }
    return null;
  }

  @Test
  void aTargetStartsNoMoreTasksWhileTheirOriginTakesNoResults() {
    JOB.run(
        rank -> {
          if (rank.id() == 0) {
            List<Event<byte[]>> tasks = new ArrayList<>();
            for (int i = 0; i < VALUES; i++) {
              tasks.add(
                  rank.world()
                      .submit(
                          1,
                          there -> {
                            GO_ON.acquire();
                            COUNT.incrementAndGet();
                            return new byte[BYTES];
                          }));
            }
            Threads.until(() -> JOB.job(1).counters().pendingTasks() == VALUES);
            Pause pause = new Pause();
            pause.begin(rank);
            GO_ON.release(VALUES);
            Threads.until(() -> JOB.job(1).counters().pendingTasks() == 0);
            int ran = COUNT.get();
            pause.end();
            // The link holds 1 MiB more.
            assertThat(ran).isLessThanOrEqualTo(WITHIN_BOUND + (1 << 20) / BYTES + 1);
            assertThat(tasks).allSatisfy(task -> assertThat(task.await()).hasSize(BYTES));
          }
        });
  }

  @Test
  void aMemberThatRunsAheadOfABarrierWaitsForTheOthers() {
    JOB.run(
        rank -> {
          Barrier<byte[]> barrier = rank.world().newBarrier(2, new byte[0], (sum, next) -> sum);
          barrier.release(VALUES - 2);
          if (rank.id() == 1) {
            awaitStatus(
                "arrive, until generation 0 of a barrier is complete (muster.barrier-bytes)");
            assertThat(COUNT).hasValueLessThanOrEqualTo(WITHIN_BOUND);
          }
          for (int generation = 0; generation < VALUES; generation++) {
            barrier.arrive(generation, new byte[BYTES]);
            COUNT.incrementAndGet();
          }
          assertThat(barrier.result(VALUES - 1).await()).isEmpty();
        });
  }

  @Test
  void aTriggerWaitsUntilTheCreatorTakesEarlierValues() {
    JOB.run(
        rank -> {
          List<UserEvent<byte[]>> own = new ArrayList<>();
          for (int i = 0; i < VALUES; i++) {
            own.add(rank.world().newEvent());
          }
          List<UserEvent<byte[]>> events = rank.world().broadcastObject(own, 1);
          if (rank.id() == 0) {
            for (UserEvent<byte[]> event : events) {
              event.trigger(new byte[BYTES]);
              COUNT.incrementAndGet();
            }
            return;
          }
          Threads.until(() -> own.get(3).isDone());
          awaitStatus("trigger, until rank 1 takes the value (muster.event-bytes)");
          assertThat(COUNT).hasValue(3);
          for (UserEvent<byte[]> event : own) {
            assertThat(event.await()).hasSize(BYTES);
            event.close();
          }
        });
  }

  @Test
  void windowOperationsWaitForATargetThatDoesNotAnswer() {
    Pause pause = new Pause();
    CountDownLatch ready = new CountDownLatch(1);
    long[] sum = {0};
    JOB.run(
        rank -> {
          Window window = rank.world().newWindow();
          Region region = rank.world().broadcastObject(window.attach(Slice.of(sum)), 1);
          if (rank.id() == 0) {
            ready.countDown();
            pause.awaitBegun();
            for (int i = 0; i < 5000; i++) {
              window.accumulate(Slice.of(new long[] {1}), region, 0, Op.SUM);
              COUNT.incrementAndGet();
            }
          } else {
            ready.await();
            pause.begin(rank);
            Threads.until(() -> JOB.node(0).report().toString().contains("muster.queue-bytes"));
            int issued = COUNT.get();
            pause.end();
            assertThat(issued).isEqualTo(1024);
          }
          window.fence();
        });
    assertThat(sum).containsExactly(5000);
  }

  private static void awaitStatus(String call) {
    Threads.until(() -> JOB.job(0).status().contains(call));
  }
}
