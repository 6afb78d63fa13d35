package io.muster.actors.progress;

import static io.muster.actors.TestEngine.DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.TestEngine;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class ProgressEngineTest {
  private final ProgressEngine driver = new TestEngine(1).driver;
  private final List<String> steps = new CopyOnWriteArrayList<>();

  @Test
  void aWakeUpComesOnlyOnceTheLockIsFree() {
    driver.locked(
        () -> {
          driver.locked(
              () ->
                  driver.afterUnlock(
                      () ->
                          CompletableFuture.runAsync(() -> driver.locked(() -> steps.add("woken")))
                              .join()));
          steps.add("held");
        });

    assertThat(steps).containsExactly("held", "woken");
  }

  @Test
  void aPollerWakesOthersWithoutWaitingForTheEndOfItsOwnWait() {
    driver.locked(
        () -> {
          driver.post(() -> driver.afterUnlock(() -> steps.add("woken")));
          driver.pause(() -> !steps.isEmpty(), DEADLINE.toNanos());
          steps.add("done");
        });

    assertThat(steps).containsExactly("woken", "done");
  }

  @Test
  void aBriefPollerDisarmsTheSleepersLinksAndArmsThemAgain() throws Exception {
    Semaphore asleep = new Semaphore(0);

    Pipe pipe = Pipe.open();
    driver.progress().start();
    try (Pipe.SourceChannel source = pipe.source()) {
      source
          .configureBlocking(false)
          .register(
              driver.progress().selector(),
              SelectionKey.OP_READ,
              new ProgressThread.Sleeper() {
                @Override
                public void arm() {
                  steps.add("armed");
                  asleep.release();
                }

                @Override
                public boolean disarm() {
                  steps.add("disarmed");
                  return true;
                }

                @Override
                public void onReady() {}
              });
      driver.progress().wake();

      // If the progress thread is awake just then, it is left to arm the link itself.
      while (!steps.contains("disarmed")) {
        asleep.acquire();
        driver.locked(
            () -> {
              steps.clear();
              driver.pollBriefly(() -> steps.add("polled"), 1);
              steps.add("over");
            });
      }
    } finally {
      assertThat(driver.progress().stop(DEADLINE)).isTrue();
      pipe.sink().close();
    }
    assertThat(steps).startsWith("disarmed", "polled", "armed", "over");
  }
}
