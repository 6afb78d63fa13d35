package io.muster.actors.threads;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.actor.setup.Setup;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run user code: one for each program, worker and barrier actor that is active,
 * each of which is bounded. They are apart from Pekko's own, so user code cannot starve the tree.
 */
public final class UserThreads extends Setup implements Executor {
  private static final int KEEP_ALIVE_SECONDS = 30;

  private final ThreadPoolExecutor pool;

  /** While {@link #divert} runs: its thread, and where that thread's submissions go. */
  private volatile @Nullable Diversion diversion;

  private volatile Thread.@Nullable UncaughtExceptionHandler onFailure;

  private record Diversion(Thread thread, Executor target) {}

  public UserThreads(ClassLoader context) {
    AtomicInteger count = new AtomicInteger();
    pool =
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            KEEP_ALIVE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            body -> {
              Thread thread = new UserThread(body, "muster-user-" + count.incrementAndGet());
              thread.setDaemon(true);
              thread.setContextClassLoader(context);
              thread.setUncaughtExceptionHandler(onFailure);
              return thread;
            },
            new ThreadPoolExecutor.DiscardPolicy());
  }

  @Override
  public void execute(Runnable command) {
    Diversion current = diversion;
    if (current != null && current.thread() == Thread.currentThread()) {
      current.target().execute(command);
    } else {
      pool.execute(command);
    }
  }

  /**
   * Call it under the runtime's lock. If {@code tell} wakes an actor on these threads, that actor's
   * turn is given to {@code target} instead.
   */
  public void divert(Runnable tell, Executor target) {
    diversion = new Diversion(Thread.currentThread(), target);
    try {
      tell.run();
    } finally {
      diversion = null;
    }
  }

  /** Sets, before any thread starts, who hears of an error that escapes one of the node's. */
  public void onFailure(Thread.UncaughtExceptionHandler handler) {
    onFailure = handler;
  }

  Thread.@Nullable UncaughtExceptionHandler onFailure() {
    return onFailure;
  }

  /** Interrupts what still runs, and waits a while for the threads to end. */
  public void stop(Duration deadline) {
    pool.shutdownNow();
    try {
      boolean unused = pool.awaitTermination(deadline.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
