package io.muster.test.tasks;

import static io.muster.test.tasks.FarmingTest.onRankZero;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.JobFailedException;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Region;
import io.muster.Slice;
import io.muster.TaskFailedException;
import io.muster.UserEvent;
import io.muster.Window;
import io.muster.test.LocalJob;
import java.io.IOException;
import java.util.List;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Which failures of events fail the run, and which do not. */
class UnseenFailureTest {
  @AutoClose private static final LocalJob JOB = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 2);

  static int fail(Rank rank) throws IOException {
    throw new IOException("no such sample");
  }

  private static AbstractThrowableAssert<?, ?> assertRunFails(Program program, String cause) {
    return assertThatThrownBy(() -> JOB.run(program))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining("nobody awaited it")
        .hasMessageContaining(cause);
  }

  @Test
  void aTaskThatThrowsWithNobodyAwaitingItFailsTheRun() {
    assertRunFails(onRankZero(rank -> rank.world().submit(2, UnseenFailureTest::fail)), "rank 2");
    assertRunFails(onRankZero(rank -> rank.world().submit(UnseenFailureTest::fail)), "sample");
    assertRunFails(
        onRankZero(
            rank ->
                rank.world()
                    .submit(1, there -> there.world().submit(2, UnseenFailureTest::fail).isDone())
                    .await()),
        "an event of rank 1 failed");
  }

  @Test
  void soDoesOneAtTheEndOfAChainThatNeverLeavesItsRankInACall() {
    assertThatThrownBy(
            () ->
                JOB.job(0)
                    .call(
                        rank -> {
                          Event<Integer> last = rank.world().submit(rank.id(), Rank::id);
                          for (int i = 0; i < 5; i++) {
                            last = rank.world().submit(rank.id(), Rank::id, last.map(id -> id));
                          }
                          rank.world().submit(rank.id(), UnseenFailureTest::fail, last);
                          return null;
                        }))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining("no such sample");
  }

  @Test
  void aFailurePassesToDependentsAndFailsTheRunIfNoneIsAwaited() {
    assertRunFails(
        onRankZero(
            rank -> {
              Event<Integer> failing = rank.world().submit(1, UnseenFailureTest::fail);
              Event.all(rank.world().submit(2, Rank::id, failing).map(id -> id));
            }),
        "no such sample");
  }

  @Test
  void aFunctionAUserEventAReducerAndAReceiveFailTheRunAlike() {
    assertRunFails(
        onRankZero(rank -> rank.world().submit(1, Rank::id).map(id -> id / (id - 1))), "zero");
    assertRunFails(onRankZero(rank -> rank.world().newEvent().fail(new Error("given"))), "given");
    assertRunFails(
        rank -> {
          Barrier<Integer> barrier = rank.world().newBarrier(3, 1, (a, b) -> a / b);
          barrier.result(0);
          barrier.arrive(0, 0);
        },
        "zero");
    assertRunFails(
        rank -> {
          if (rank.id() == 0) {
            rank.world().receiveAsync(Slice.of(new int[1]), 1, 0);
          } else if (rank.id() == 1) {
            rank.world().send(Slice.of(new int[2]), 0, 0);
          }
        },
        "int[2]");
  }

  @Test
  void aPutThatNobodyFlushesFailsTheRun() {
    assertRunFails(rank -> putOutside(rank.world().newWindow(), rank, 1), "lie outside");
  }

  static void putOutside(Window window, Rank rank, int times) {
    Region region = rank.world().broadcastObject(window.attach(Slice.of(new long[1])), 1);
    for (int i = 0; i < times && rank.id() == 0; i++) {
      window.put(Slice.of(new long[1]), region, 1);
    }
  }

  @Test
  void aFailureThatWasAwaitedCancelledOrPassedOnAndThenAwaitedDoesNot() {
    JOB.run(
        onRankZero(
            rank -> {
              Communicator world = rank.world();
              Event<Integer> awaitedLate = world.submit(1, UnseenFailureTest::fail);
              Event<Integer> cancelledLate = world.submit(1, UnseenFailureTest::fail);
              while (!awaitedLate.isDone() || !cancelledLate.isDone()) {
                Thread.yield();
              }
              assertThatThrownBy(awaitedLate::await).isInstanceOf(TaskFailedException.class);
              assertThat(cancelledLate.cancel()).isFalse();

              world
                  .submit(1, UnseenFailureTest::fail)
                  .toFuture()
                  .handle((value, thrown) -> 0)
                  .get();
              Event.any(List.of(world.submit(2, UnseenFailureTest::fail))).await();

              Event<Integer> root = world.submit(2, UnseenFailureTest::fail);
              world.submit(1, Rank::id, root);
              assertThatThrownBy(world.submit(2, Rank::id, root)::await)
                  .hasMessageContaining("sample");

              UserEvent<Void> event = world.newEvent();
              event.fail(new IOException("seen elsewhere"));
              assertThatThrownBy(world.submit(1, there -> event.await())::await)
                  .hasMessageContaining("seen elsewhere");
            }));
  }

  @Test
  void neitherDoesWhatARevocationACancellationOrAClosingEnds() {
    JOB.run(
        rank -> {
          Communicator revoked = rank.world().duplicate();
          Communicator closed = rank.world().duplicate();
          revoked.submit(1, Rank::id, rank.world().newEvent());
          closed.receiveAsync(Slice.of(new int[1]), 1, 0);
          closed.newBarrier(1).result(0);
          rank.world().barrier();
          revoked.revoke();
          closed.close();
          try (UserEvent<Void> never = rank.world().newEvent()) {
            rank.world().submit(1, Rank::id, never);
            Event<Integer> cancelled = rank.world().submit(1, Rank::id, never);
            rank.world().submit(1, Rank::id, cancelled);
            cancelled.cancel();
          }
        });
  }
}
