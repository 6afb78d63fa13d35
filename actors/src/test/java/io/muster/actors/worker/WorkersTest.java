package io.muster.actors.worker;

import static io.muster.actors.TestEngine.DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.TestEngine;
import io.muster.actors.spec.Layer;
import io.muster.runtime.event.Work;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WorkersTest {
  private final TestEngine jvm = new TestEngine(1);
  private final ActorTestKit kit = jvm.testKit();

  @AfterEach
  void stop() {
    kit.shutdownTestKit();
    jvm.threads.stop(DEADLINE);
  }

  private final TestProbe<String> seen = kit.createTestProbe();
  private final AtomicInteger unfinished = new AtomicInteger();
  private final Layer<Workers.Command> workers =
      Workers.layer(jvm.driver, jvm.pool, seen.ref()::tell);
  private final TestProbe<String> lifecycle = TestEngine.start(kit, workers);

  @BeforeEach
  void awaitStart() {
    lifecycle.expectMessage(DEADLINE, "started");
  }

  private void submit(Runnable... actions) {
    jvm.driver.locked(
        () ->
            Stream.of(actions).forEach(action -> Work.of(jvm.scope(unfinished), action).submit()));
  }

  @Test
  void workIsTakenInOrderAndReportedAsFinished() {
    submit(
        () -> seen.ref().tell("first"),
        () -> seen.ref().tell("second, with " + unfinished + " unfinished"));
    assertThat(seen.receiveSeveralMessages(2, DEADLINE))
        .containsExactly("first", "second, with 1 unfinished");
  }

  /** The pool counts on a worker that has failed, so the next work runs only if it restarts. */
  @Test
  void aWorkerRestartsWhateverEscapesItsWorkAndSaysSo() {
    for (Error error :
        List.of(
            new AssertionError("x"), new OutOfMemoryError("x"), new NoClassDefFoundError("x"))) {
      submit(
          () -> {
            throw error;
          },
          () -> seen.ref().tell("next"));
      assertThat(seen.receiveSeveralMessages(2, DEADLINE))
          .containsExactly("a worker restarts, because its work threw " + error, "next");
    }
  }

  @Test
  void aStopInterruptsRunningWorkAndStillRunsWhatIsQueued() {
    submit(
        () -> {
          seen.ref().tell("running");
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            seen.ref().tell("interrupted");
          }
        },
        () -> seen.ref().tell("queued"));
    seen.expectMessage(DEADLINE, "running");
    workers.askToStop();
    assertThat(seen.receiveSeveralMessages(2, DEADLINE)).containsExactly("interrupted", "queued");
    lifecycle.expectMessage(DEADLINE, "stopped");
    assertThat(unfinished).hasValue(0);
  }

  @Test
  void aCallbackThatComesAfterTheStopStillRuns() {
    workers.askToStop();
    lifecycle.expectMessage(DEADLINE, "stopped");
    submit(() -> seen.ref().tell("late"));
    seen.expectMessage(DEADLINE, "late");
  }
}
