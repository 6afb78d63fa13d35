package io.muster.test.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.Slice;
import io.muster.UserEvent;
import io.muster.WaitTimeoutException;
import io.muster.bootstrap.Muster;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.launch.Commands;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Closing a job that is in use. */
class CloseTest {
  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @ParameterizedTest(name = "{0}, programs return: {1}")
  @CsvSource({
    "IN_JVM, true",
    "IN_JVM, false",
    "SHARED_MEMORY, true",
    "SHARED_MEMORY, false",
    "TCP, false",
    "PEKKO, false"
  })
  void aForeignThreadSeesEachCallCompleteOrBeRefused(Link link, boolean programsReturn)
      throws Exception {
    Map<String, String> settings =
        programsReturn ? Map.of() : Map.of("muster.stop-timeout", "300ms");
    CompletableFuture<Communicator> leaked = new CompletableFuture<>();
    CountDownLatch mayReturn = new CountDownLatch(1);
    CountDownLatch underWay = new CountDownLatch(3);
    try (LocalJob job = LocalJob.start(link, settings, null, 1, 1)) {
      Future<?> run =
          threads.submit(
              () ->
                  job.run(
                      rank -> {
                        if (rank.id() == 0) {
                          leaked.complete(rank.world());
                        }
                        mayReturn.await();
                      }));
      Communicator world = leaked.get();
      List<IntFunction<Event<?>>> kinds =
          List.of(
              i -> world.submit(1, there -> i),
              i -> world.sendAsync(Slice.of(new int[i < 8 ? 50_000 : 1]), 1, 0));
      List<Future<?>> callers = new ArrayList<>();
      kinds.forEach(kind -> callers.add(threads.submit(() -> untilRefused(kind, underWay))));
      callers.add(threads.submit(() -> callUntilRefused(job.job(0), underWay)));
      underWay.await();

      Future<?> closing = threads.submit(job::close);
      callers.get(2).get();
      if (programsReturn) {
        mayReturn.countDown();
      }

      closing.get();
      for (Future<?> caller : callers) {
        caller.get();
      }
      if (programsReturn) {
        run.get();
      } else {
        assertThatThrownBy(run::get).hasCauseInstanceOf(JobFailedException.class);
      }
    }
  }

  private static void untilRefused(IntFunction<Event<?>> call, CountDownLatch underWay) {
    List<Event<?>> accepted = new ArrayList<>();
    try {
      for (int i = 0; i < Integer.MAX_VALUE; i++) {
        accepted.add(call.apply(i));
        if (i == 20) {
          underWay.countDown();
        }
        if (i % 16 == 15) {
          awaitBriefly(accepted.get(i));
        }
      }
    } catch (IllegalStateException | RankFailedException refused) {
      assertThat(refused.getMessage()).containsAnyOf("has returned", "has left", "has ended");
    }
    assertThat(accepted).hasSizeGreaterThan(20);
    assertThat(Commands.eventually(() -> accepted.stream().allMatch(Event::isDone))).isTrue();
  }

  /** Slows the caller down. A send that nobody receives is done only when the run ends. */
  private static void awaitBriefly(Event<?> event) {
    try {
      event.await(Duration.ofMillis(1));
    } catch (WaitTimeoutException expected) {
      // Whether it completes is checked in the end.
    }
  }

  private static void callUntilRefused(Job job, CountDownLatch underWay) {
    assertThat(job.call(Rank::id)).containsExactly(0, 1);
    underWay.countDown();
    assertThatIllegalStateException()
        .isThrownBy(
            () -> {
              while (true) {
                try {
                  assertThat(job.call(Rank::id)).startsWith(0);
                } catch (JobFailedException cutShort) {
                  assertThat(cutShort).hasMessageContaining("has left the job");
                }
              }
            })
        .withMessageContaining("has left the job");
  }

  @Test
  void aProgramMayCloseItsOwnJob() {
    try (Job job = Muster.builder().ranks(2).start()) {
      job.run(
          rank -> {
            job.close();
            rank.world().barrier();
          });
      assertThatIllegalStateException().isThrownBy(() -> job.call(Rank::id));
    }
  }

  @Test
  void anEventThatJoinsTwoJobsCompletesAfterTheFirstHasClosed() throws Exception {
    try (Job first = Muster.builder().start();
        Job second = Muster.builder().start()) {
      second.run(
          outer -> {
            UserEvent<Void> later = outer.world().newEvent();
            List<CompletableFuture<Void>> both = new ArrayList<>();
            first.run(
                inner -> {
                  UserEvent<Void> sooner = inner.world().newEvent();
                  both.add(Event.all(sooner, later).toFuture());
                  sooner.trigger(null);
                });
            first.close();
            later.trigger(null);
            assertThat(both.get(0).get()).isNull();
          });
    }
  }
}
