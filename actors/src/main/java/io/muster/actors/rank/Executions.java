package io.muster.actors.rank;

import io.muster.runtime.run.RankRun;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The programs that one rank is running, each on a pooled thread. Thread-safe.
 *
 * <p>A program that is to start goes into a queue. While that is not empty, at least one thread is
 * <em>searching</em>: it has been woken or has finished a program, and will look at the queue next.
 * A searcher that takes a program and leaves others behind first wakes another, unless one is
 * searching too. So no program waits for another to end, and a stream of short calls wakes few
 * threads.
 */
final class Executions {
  /**
   * How many idle threads may poll for the next program. With two, one thread can take a program
   * without waking another, since the second is still searching.
   */
  private static final int MAX_LINGERING = 2;

  private final RankActor.Runner runner;
  private final Executor threads;
  private final Queue<Execution> ready = new ConcurrentLinkedQueue<>();
  private final AtomicInteger searching = new AtomicInteger();

  // Guarded by this.
  private final Set<Execution> running = new HashSet<>();
  private @Nullable Runnable onDrained;

  Executions(RankActor.Runner runner, Executor threads) {
    this.runner = runner;
    this.threads = threads;
  }

  /** Does nothing once the rank is draining. */
  void start(RankRun rankRun) {
    Execution execution = new Execution(rankRun);
    if (add(execution)) {
      ready.add(execution);
      wakeIfNeeded();
    }
  }

  private synchronized boolean add(Execution execution) {
    return onDrained == null && running.add(execution);
  }

  private void wakeIfNeeded() {
    if (!ready.isEmpty() && searching.compareAndSet(0, 1)) {
      try {
        threads.execute(this::search);
      } catch (RuntimeException | Error noThread) {
        searching.decrementAndGet();
        for (Execution lost; (lost = ready.poll()) != null; ) {
          onEnd(lost);
        }
        throw noThread;
      }
    }
  }

  private void search() {
    Thread thread = Thread.currentThread();
    String name = thread.getName();
    for (Execution next = take(); next != null; next = take()) {
      next.run();
      // An interrupt was for that program, and must not reach the next.
      Thread.interrupted();
      if (searching.incrementAndGet() <= MAX_LINGERING && ready.isEmpty()) {
        runner.linger(next.rankRun, () -> !ready.isEmpty());
      }
    }
    thread.setName(name);
  }

  /** Ends the calling thread's search. */
  private @Nullable Execution take() {
    Execution next = ready.poll();
    searching.decrementAndGet();
    try {
      wakeIfNeeded();
    } catch (RuntimeException | Error noThread) {
      runner.fail(noThread);
    }
    return next;
  }

  /**
   * Interrupts the running programs, and tells whether there are any. If there are, the last one to
   * end runs the action.
   */
  synchronized boolean drain(Runnable action) {
    onDrained = action;
    for (Execution execution : running) {
      if (execution.thread != null) {
        execution.thread.interrupt();
      }
    }
    return !running.isEmpty();
  }

  private synchronized void onBegin(Execution execution) {
    execution.thread = Thread.currentThread();
    if (onDrained != null) {
      execution.thread.interrupt();
    }
  }

  /**
   * After this, {@link #drain} can no longer interrupt the thread, which may go on to other work.
   */
  private synchronized void onEnd(Execution execution) {
    running.remove(execution);
    if (onDrained != null && running.isEmpty()) {
      onDrained.run();
    }
  }

  private final class Execution {
    private final RankRun rankRun;
    private @Nullable Thread thread;

    Execution(RankRun rankRun) {
      this.rankRun = rankRun;
    }

    void run() {
      try {
        onBegin(this);
        runner.run(rankRun);
      } finally {
        onEnd(this);
      }
    }
  }
}
