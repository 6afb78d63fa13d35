package io.muster.test.tasks;

import static io.muster.test.tasks.FarmingTest.onRankZero;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.JobFailedException;
import io.muster.Rank;
import io.muster.Window;
import io.muster.bootstrap.Muster;
import io.muster.test.LocalJob;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Where tasks meet their run: its status, its verdict, its warnings and its workers. */
@Tag("slow")
class TasksInARunTest {
  private static final Semaphore STARTED = new Semaphore(0);
  private static final Semaphore GO_ON = new Semaphore(0);

  @Test
  void theStatusNamesTheRankAndLineOfARunningTaskEvenAfterItIsCancelled() {
    try (LocalJob job = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 1)) {
      job.run(
          onRankZero(
              rank -> {
                Event<Object> task = rank.world().submit(1, TasksInARunTest::ignoreInterrupts);
                STARTED.acquire();
                task.cancel(true);
                String status = job.job(0).status();
                GO_ON.release();
                assertThat(status)
                    .containsPattern(
                        "rank 1 on localhost: running in a task\n"
                            + " +at .*ignoreInterrupts\\(TasksInARunTest.java:\\d+\\)");
              }));
    }
  }

  private static Object ignoreInterrupts(Rank rank) {
    STARTED.release();
    GO_ON.acquireUninterruptibly();
    return null;
  }

  @Test
  void theCauseOfAnUnseenFailureIsWhatTheTaskThrew() {
    assertThatThrownBy(
            () -> Muster.builder().run(rank -> rank.world().submit(UnseenFailureTest::fail)))
        .isInstanceOf(JobFailedException.class)
        .cause()
        .isInstanceOf(IOException.class)
        .hasMessage("no such sample");
  }

  @Test
  void aFlushReportsAllFailedPutsAndAClosingNone() {
    Muster.Builder two = Muster.builder().ranks(2);
    two.run(
        rank -> {
          Window window = rank.world().newWindow();
          UnseenFailureTest.putOutside(window, rank, 40);
          if (rank.id() == 0) {
            assertThatThrownBy(window::flush).isInstanceOf(IllegalArgumentException.class);
          }
        });
    assertThatThrownBy(
            () ->
                two.run(
                    rank -> {
                      try (Window window = rank.world().newWindow()) {
                        UnseenFailureTest.putOutside(window, rank, 1);
                      }
                    }))
        .hasCauseInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aTaskThatWaitsLeavesItsMemberFreeForItsOwnSubtasks() {
    Muster.builder()
        .ranks(2)
        .set("muster.workers", "1")
        .run(onRankZero(rank -> assertThat(fibonacci(rank, 10)).isEqualTo(55)));
  }

  private static int fibonacci(Rank rank, int n) {
    if (n < 2) {
      return n;
    }
    Event<Integer> last = rank.world().submit(there -> fibonacci(there, n - 1));
    return fibonacci(rank, n - 2) + last.await();
  }

  @Test
  void aMessageThatWasNeverReceivedIsReportedAndTheRunSucceeds() {
    assertThat(Launch.run(StrayMessages.class, "-n", "2").finish(0).stderr().lines())
        .singleElement()
        .asString()
        .endsWith("rank 1 never received 2 messages, the first from rank 0 with tag 7");
  }

  public static final class StrayMessages {
    private StrayMessages() {}

    public static void main(String[] args) {
      Muster.run(
          rank -> {
            try (Communicator closed = rank.world().duplicate()) {
              if (rank.id() == 0) {
                closed.sendObject("lost", 1, 7);
                rank.world().sendObject("lost too", 1, 7);
              }
              closed.barrier();
            }
          });
    }
  }
}
