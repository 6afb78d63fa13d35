package io.muster.test.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.Program;
import io.muster.Rank;
import io.muster.TaskFailedException;
import io.muster.UserEvent;
import io.muster.test.LocalJob;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What runs when, in a JVM with two ranks and a single worker. */
class SchedulingTest {
  private static final int CHAIN = 100_000;
  private static final int MAX_WAITING = 200;
  private static final Semaphore STARTED = new Semaphore(0);
  private static final Semaphore GO_ON = new Semaphore(0);
  private static final List<String> RAN = new CopyOnWriteArrayList<>();

  @AutoClose
  private static final LocalJob JOB =
      LocalJob.start(
          LocalJob.Link.IN_JVM,
          Map.of("muster.workers", "1", "muster.max-workers", "" + MAX_WAITING),
          null,
          2);

  @BeforeEach
  void forgetEarlierTasks() {
    RAN.clear();
  }

  @Test
  void aHigherPriorityRunsFirstAndEqualOnesInTheOrderTheyCame() {
    onRankZero(
        rank -> {
          Event<Void> busy = occupyTheWorker(rank);
          for (String name : List.of("0a", "5a", "-3a", "9a", "5b", "0b")) {
            int priority = Integer.parseInt(name.substring(0, name.length() - 1));
            rank.world().submit(1, there -> RAN.add(name), null, priority);
          }
          // The answer comes after the target has queued the tasks above.
          assertThat(busy.cancel()).isFalse();
          GO_ON.release();
        });
    assertThat(RAN).containsExactly("9a", "5a", "5b", "0a", "0b", "-3a");
  }

  @Test
  void aQueuedTaskCanBeCancelledAndARunningOneCannot() {
    onRankZero(
        rank -> {
          Event<Void> running = occupyTheWorker(rank);
          Event<Boolean> queued = rank.world().submit(1, there -> RAN.add("queued"));
          assertThat(queued.cancel()).isTrue();
          assertThat(running.cancel()).isFalse();
          GO_ON.release();
          running.await();
          assertThatThrownBy(queued::await).isInstanceOf(CancellationException.class);
        });
    assertThat(RAN).isEmpty();
  }

  @Test
  void aLongTaskHoldsUpNeitherCallbacksNorReducers() {
    JOB.run(
        rank -> {
          Barrier<Integer> barrier = rank.world().newBarrier(1, 1, Integer::sum);
          if (rank.id() == 0) {
            occupyTheWorker(rank);
            Event<Integer> mapped = barrier.result(0).map(sum -> 10 * sum);
            barrier.arrive(0, 2);
            assertThat(mapped.await()).isEqualTo(30);
            GO_ON.release();
          }
        });
  }

  @Test
  void moreWaitingTasksThanWorkersDoNotDeadlock() {
    JOB.run(
        rank -> {
          Barrier<Integer> meeting = rank.world().newBarrier(100, 0, Integer::sum);
          List<Event<Integer>> tasks = new ArrayList<>();
          for (int i = 0; i < 50; i++) {
            tasks.add(
                rank.world()
                    .submit(
                        i % 2,
                        there -> {
                          meeting.arrive(0, 1);
                          return meeting.result(0).await();
                        }));
          }
          assertThat(tasks).allSatisfy(task -> assertThat(task.await()).isEqualTo(100));
        });
  }

  @Test
  void tasksMayAwaitTheirOwnSubtasks() {
    onRankZero(rank -> assertThat(depth(rank, 50)).isEqualTo(50));
  }

  @Test
  void oneWaitingTaskTooManyIsRefusedWithTheSettingToRaise() {
    onRankZero(
        rank ->
            assertThatThrownBy(() -> depth(rank, MAX_WAITING + 2))
                .isInstanceOf(TaskFailedException.class)
                .hasMessageContaining("muster.max-workers"));
  }

  private static int depth(Rank rank, int left) {
    return left == 0 ? 0 : 1 + rank.world().submit(left % 2, at -> depth(at, left - 1)).await();
  }

  @Test
  void aChainOf100000DependentTasksOverflowsNoStack() {
    onRankZero(
        rank -> {
          UserEvent<Integer> head = rank.world().newEvent();
          Event<Integer> end = chain(rank.world(), head);
          head.trigger(0);
          assertThat(end.await()).isEqualTo(CHAIN);
        });
  }

  @Test
  void aFailureRunsDownAChainOf100000Tasks() {
    onRankZero(
        rank -> {
          UserEvent<Integer> head = rank.world().newEvent();
          Event<Integer> end = chain(rank.world(), head);
          head.fail(new IOException("at the head"));
          assertThatThrownBy(end::await).hasRootCauseMessage("at the head");
        });
  }

  private static Event<Integer> chain(Communicator world, Event<Integer> head) {
    Event<Integer> last = head.map(value -> value);
    for (int i = 0; i < CHAIN; i++) {
      Event<Integer> previous = last;
      last = world.submit(i % 2, there -> previous.await() + 1);
    }
    return last;
  }

  @Test
  void aChainOf100000JoinsAndMapsOverflowsNoStack() {
    onRankZero(
        rank -> {
          UserEvent<Void> head = rank.world().newEvent();
          Event<?> last = head;
          for (int i = 0; i < CHAIN; i++) {
            last = i % 2 == 0 ? Event.all(last) : Event.any(List.of(last));
          }
          Event<Integer> count = last.map(unused -> 0);
          for (int i = 0; i < CHAIN; i++) {
            count = count.map(value -> value + 1);
          }
          head.trigger(null);
          assertThat(count.await()).isEqualTo(CHAIN);
        });
  }

  private static Event<Void> occupyTheWorker(Rank rank) throws InterruptedException {
    Event<Void> task =
        rank.world()
            .submit(
                1,
                there -> {
                  STARTED.release();
                  GO_ON.acquire();
                  return null;
                });
    STARTED.acquire();
    return task;
  }

  private static void onRankZero(Program program) {
    JOB.run(
        rank -> {
          if (rank.id() == 0) {
            program.run(rank);
          }
        });
  }
}
