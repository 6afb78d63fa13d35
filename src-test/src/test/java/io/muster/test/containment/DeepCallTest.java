package io.muster.test.containment;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.JobFailedException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Work;
import io.muster.runtime.facade.RankFacade;
import io.muster.test.LocalJob;
import io.muster.test.messages.Threads;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** The stack runs out inside the runtime, wherever that happens to be. */
class DeepCallTest {
  @Test
  void aRecursionThatCommunicatesFailsItsRunWithTheOverflow() {
    for (int padding = 0; padding < 5; padding++) {
      int frames = padding;
      try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, 2)) {
        assertThatThrownBy(() -> job.run(rank -> descend(rank.world(), frames)))
            .isInstanceOf(JobFailedException.class)
            .hasStackTraceContaining("StackOverflowError");
      }
    }
  }

  /** The padding moves the place where the stack ends. */
  @SuppressWarnings("InfiniteRecursion")
  private static void descend(Communicator world, int padding) {
    if (padding <= 0) {
      world.allReduce(1, Op.SUM);
    }
    descend(world, padding - 1);
  }

  @Test
  void aProgramThatSwallowsAnOverflowInsideACallCannotGoOnAsIfNothingHadHappened() {
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, 1)) {
      assertThatThrownBy(
              () ->
                  job.run(
                      rank -> {
                        try {
                          driverOf(rank)
                              .locked(
                                  () -> {
                                    throw new StackOverflowError("halfway through a step");
                                  });
                        } catch (StackOverflowError expected) {
                          // As a parser might that falls back on an iterative method.
                        }
                      }))
          .hasRootCauseMessage("halfway through a step");
    }
  }

  @Test
  void aRunEndsEvenIfTheThreadThatOverflowedCouldNotFreeTheLock() {
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, 1)) {
      assertThatThrownBy(
              () ->
                  job.run(
                      rank -> {
                        Threads.start(
                            () -> {
                              driverOf(rank).lock();
                              driverOf(rank).root.failure = new StackOverflowError("with the lock");
                            });
                        new CountDownLatch(1).await();
                      }))
          .hasRootCauseMessage("with the lock");
    }
  }

  @Test
  void anErrorWhileWorkIsReportedAsFinishedFailsTheRun() {
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, 1)) {
      assertThatThrownBy(
              () ->
                  job.run(
                      rank -> {
                        Work work =
                            new Work(((RankFacade) rank).rankRun()) {
                              @Override
                              public void run() {}

                              @Override
                              protected void onFinish() {
                                throw new OutOfMemoryError("in the reply");
                              }
                            };
                        driverOf(rank).locked(work::submit);
                      }))
          .hasRootCauseMessage("in the reply");
    }
  }

  private static Driver driverOf(Rank rank) {
    return ((RankFacade) rank).rankRun().driver();
  }
}
