package io.muster.test.messages;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** Threads beside a rank's own. The test's time limit guards every wait here. */
public final class Threads {
  private Threads() {}

  /** Runs so many numbered threads at once, and throws what the first of them threw. */
  public static void inParallel(int count, IntConsumer body)
      throws InterruptedException, ExecutionException {
    List<FutureTask<Void>> tasks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int number = i;
      tasks.add(new FutureTask<>(() -> body.accept(number), null));
      start(tasks.get(i));
    }
    for (FutureTask<Void> task : tasks) {
      task.get();
    }
  }

  public static void start(Runnable body) {
    Thread thread = new Thread(body, "test-thread");
    thread.setDaemon(true);
    thread.start();
  }

  /** Interrupts the calling thread once a condition holds. */
  public static void interruptWhen(BooleanSupplier condition) {
    Thread caller = Thread.currentThread();
    start(
        () -> {
          until(condition);
          caller.interrupt();
        });
  }

  /** Polls for what gives no notice. */
  public static void until(BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("the condition never came to hold");
      }
      LockSupport.parkNanos(1_000_000);
    }
  }
}
