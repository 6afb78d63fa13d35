package io.muster.actors.rank;

import io.muster.runtime.run.RankRun;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The programs that one rank is running, each on a pooled thread. Thread-safe. */
final class Executions {
  private final RankActor.Runner runner;
  private final Executor threads;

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
      try {
        threads.execute(execution);
      } catch (RuntimeException | Error noThread) {
        onEnd(execution);
        throw noThread;
      }
    }
  }

  private synchronized boolean add(Execution execution) {
    return onDrained == null && running.add(execution);
  }

  /** Interrupts the programs. Tells whether there are any; the last to end runs the action. */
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

  /** From here on no interrupt can follow the thread to its next use. */
  private synchronized void onEnd(Execution execution) {
    running.remove(execution);
    if (onDrained != null && running.isEmpty()) {
      onDrained.run();
    }
  }

  private final class Execution implements Runnable {
    private final RankRun rankRun;
    private @Nullable Thread thread;

    Execution(RankRun rankRun) {
      this.rankRun = rankRun;
    }

    @Override
    public void run() {
      try {
        onBegin(this);
        runner.run(rankRun);
      } finally {
        onEnd(this);
      }
    }
  }
}
