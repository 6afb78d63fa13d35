package io.muster.test.barriers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.JobFailedException;
import io.muster.MismatchException;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.TaskFailedException;
import io.muster.UserEvent;
import io.muster.test.FrameScenarios;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BarrierTest extends FrameScenarios {
  @Test
  void eightRanksThatAddTheirNumbersToTwoGetThirtyInEveryGeneration() {
    job.run(
        rank -> {
          try (Barrier<Integer> sum = rank.world().newBarrier(8, 2, Integer::sum)) {
            for (int generation = 0; generation < 50; generation++) {
              assertThat(sum.arriveAndAwait(rank.world().rank())).isEqualTo(30);
            }
          }
        });
  }

  @Test
  void noRankPassesAPlainBarrierBeforeAllHaveArrived() {
    AtomicInteger arrived = new AtomicInteger();
    job.run(
        rank -> {
          Barrier<Void> barrier = rank.world().newBarrier(8);
          for (int round = 1; round <= 10; round++) {
            arrived.incrementAndGet();
            barrier.arriveAndAwait(null);
            assertThat(arrived.get()).isGreaterThanOrEqualTo(8 * round);
          }
        });
  }

  @Test
  void aReducerThatChangesItsArgumentStartsEachGenerationAfresh() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          Barrier<List<Integer>> barrier =
              world.newBarrier(
                  8,
                  new ArrayList<>(List.of(-1)),
                  (all, more) -> {
                    all.addAll(more);
                    return all;
                  });
          for (int generation = 2; generation >= 0; generation--) {
            List<Integer> value = new ArrayList<>(List.of(world.rank()));
            barrier.arrive(generation, value);
            value.clear();
          }
          for (int generation = 0; generation < 3; generation++) {
            assertThat(barrier.result(generation).await())
                .containsExactly(-1, 0, 1, 2, 3, 4, 5, 6, 7);
          }
        });
  }

  @Test
  void aDeferredArrivalWaitsForItsEventAndKeepsItsPlaceInTheCallOrder() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          Barrier<String> barrier = world.newBarrier(16, "", String::concat);
          UserEvent<Void> go = world.newEvent();
          barrier.arrive(0, "" + world.rank(), go);
          barrier.arrive(0, ".");
          Event<String> result = barrier.result(0);
          assertThat(result.isDone()).isFalse();
          go.trigger(null);
          assertThat(result.await()).isEqualTo("0.1.2.3.4.5.6.7.");
        });
  }

  @Test
  void aDeferredArrivalOutlivesTheCloseAndTheReturnOfItsRank() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          UserEvent<Void> go = world.broadcastObject(world.<Void>newEvent(), 0);
          try (Barrier<Integer> barrier = world.newBarrier(8, 0, Integer::sum)) {
            barrier.arrive(0, 1, go);
            if (world.rank() == 0) {
              Event<Integer> result = barrier.result(0);
              barrier.close();
              world.barrier();
              go.trigger(null);
              assertThat(result.await()).isEqualTo(8);
              return;
            }
          }
          world.barrier();
        });
  }

  @Test
  void aFailedPreconditionFailsItsGenerationOnly() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          Barrier<Integer> barrier = world.newBarrier(8, 0, Integer::sum);
          int me = world.rank();
          barrier.arrive(0, 1, world.submit(me, there -> 1 / (me - 6)));
          barrier.arrive(1, 1);
          assertThatThrownBy(barrier.result(0)::await)
              .isInstanceOf(TaskFailedException.class)
              .hasCauseInstanceOf(ArithmeticException.class);
          assertThat(barrier.result(1).await()).isEqualTo(8);
        });
  }

  @Test
  void aThrowingReducerFailsItsGenerationEverywhereWithItsWholeText() {
    job.run(
        rank -> {
          Barrier<Integer> barrier =
              rank.world()
                  .newBarrier(
                      8,
                      0,
                      (sum, value) -> {
                        if (value < 0) {
                          throw new StackOverflowError(longText());
                        }
                        return sum + value;
                      });
          assertThatThrownBy(() -> barrier.arriveAndAwait(-1))
              .isInstanceOf(TaskFailedException.class)
              .hasMessageContaining("the reducer of a barrier threw")
              .cause()
              .isInstanceOf(StackOverflowError.class)
              .hasMessage(longText());
          assertThat(barrier.arriveAndAwait(1)).isEqualTo(8);
        });
  }

  @Test
  void aSurplusArrivalFailsEveryUnfinishedGenerationAndNamesItsRank() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          Barrier<Integer> barrier = world.newBarrier(8, 0, Integer::sum);
          barrier.arrive(0, 1);
          assertThat(barrier.result(0).await()).isEqualTo(8);
          if (world.rank() == 6) {
            barrier.arrive(0, 1);
          }
          for (long generation : new long[] {1, 1000}) {
            assertThatThrownBy(barrier.result(generation)::await)
                .isInstanceOf(MismatchException.class)
                .hasMessageContaining("rank 6 made a surplus arrival at generation 0");
          }
          assertThat(barrier.result(0).await()).isEqualTo(8);
        });
  }

  @Test
  void tasksArriveAtAGenerationThatWasAdjustedForThem() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          Barrier<Integer> barrier = world.newBarrier(8, 0, Integer::sum);
          barrier.adjust(0, 1);
          Event<Integer> seenByTask =
              world.submit(
                  7 - world.rank(),
                  there -> {
                    barrier.arrive(0, 100);
                    return barrier.result(0).await();
                  });
          barrier.arrive(0, 1);
          assertThat(seenByTask.await()).isEqualTo(808);
          barrier.arrive(1, 1);
          assertThat(barrier.result(1).await()).isEqualTo(8);
          assertThatIllegalStateException()
              .isThrownBy(() -> barrier.adjust(1, 1))
              .withMessageContaining("complete");
        });
  }

  @Test
  void aReleaseMayLieAheadAndSparesEventsAlreadyTaken() {
    job.run(
        rank -> {
          Barrier<Integer> barrier = rank.world().newBarrier(8, 0, Integer::sum);
          Event<Integer> taken = barrier.result(1);
          barrier.release(1);
          for (int generation = 0; generation < 3; generation++) {
            barrier.arrive(generation, generation);
          }
          assertThat(taken.await()).isEqualTo(8);
          assertThat(barrier.result(2).await()).isEqualTo(16);
          assertThatIllegalStateException()
              .isThrownBy(() -> barrier.result(1))
              .withMessageContaining("released generation 1");
        });
  }

  @Test
  void wrongUseIsRefusedAtTheCaller() {
    job.run(
        rank -> {
          assertThatIllegalArgumentException().isThrownBy(() -> rank.world().newBarrier(0));
          Barrier<Object> barrier = rank.world().newBarrier(8, "", (first, second) -> first);
          assertThatIllegalArgumentException().isThrownBy(() -> barrier.arrive(-1, ""));
          assertThatIllegalArgumentException()
              .isThrownBy(() -> barrier.arriveAndAwait(Thread.currentThread()));
          assertThat(barrier.arriveAndAwait("")).isEqualTo("");
          barrier.close();
          barrier.close();
          assertThatIllegalStateException()
              .isThrownBy(() -> barrier.arrive(1, ""))
              .withMessageContaining("closed");
        });
  }

  @Test
  void aRevocationFailsPendingResultsAndLaterCalls() {
    job.run(
        rank -> {
          Communicator copy = rank.world().duplicate();
          Barrier<Void> barrier = copy.newBarrier(8);
          Event<Void> pending = barrier.result(0);
          rank.world().barrier();
          if (copy.rank() == 5) {
            copy.revoke();
          }
          assertThatThrownBy(pending::await).isInstanceOf(RevokedException.class);
          assertThatThrownBy(() -> barrier.arrive(0, null)).isInstanceOf(RevokedException.class);
        });
  }

  /** Rank 1 passes results on to ranks 5 to 7. */
  @Test
  void theLossOfAForwardingRankFailsUnfinishedGenerationsAndLosesNoFinishedOne() {
    AtomicInteger survivors = new AtomicInteger();
    assertThatThrownBy(
            () ->
                job.run(
                    rank -> {
                      Communicator world = rank.world();
                      Barrier<Integer> barrier = world.newBarrier(1, 0, Integer::sum);
                      if (world.rank() == 1) {
                        for (int peer = 1; peer < 8; peer++) {
                          world.receiveObject(String.class, Communicator.ANY_SOURCE, 0);
                        }
                        for (int generation = 0; generation < 20; generation++) {
                          barrier.arrive(generation, generation);
                        }
                        barrier.adjust(20, 0);
                        throw new ArithmeticException("gives up");
                      }
                      world.sendObject("ready", 1, 0);
                      assertThatThrownBy(barrier.result(20)::await)
                          .isInstanceOf(RankFailedException.class)
                          .hasMessageContaining("rank 1");
                      assertThat(barrier.result(19).await()).isEqualTo(19);
                      survivors.incrementAndGet();
                    }))
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining("gives up");
    assertThat(survivors).hasValue(7);
  }
}
