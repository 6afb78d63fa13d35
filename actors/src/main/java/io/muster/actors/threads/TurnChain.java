package io.muster.actors.threads;

import java.util.concurrent.Executor;

/**
 * Runs the ranks' actors on {@link UserThread}s. The first thing that a turn sets going, be it
 * another turn or a program, follows it on the same thread. So a message that passes two actors and
 * starts a program wakes one thread, not three. A turn must be short, since that thing waits for
 * it.
 */
final class TurnChain {
  private final Executor pool;

  TurnChain(Executor pool) {
    this.pool = pool;
  }

  void executeTurn(Runnable turn) {
    execute(
        () -> {
          UserThread own = (UserThread) Thread.currentThread();
          own.inTurnOf = this;
          try {
            turn.run();
          } finally {
            own.inTurnOf = null;
          }
        });
  }

  /** The task may take any time, and what it submits goes to other threads. */
  void execute(Runnable task) {
    if (Thread.currentThread() instanceof UserThread own
        && own.inTurnOf == this
        && own.next == null) {
      own.next = task;
    } else {
      pool.execute(() -> runFrom(task));
    }
  }

  private void runFrom(Runnable first) {
    UserThread own = (UserThread) Thread.currentThread();
    try {
      for (Runnable task = first; task != null; task = own.takeNext()) {
        task.run();
      }
    } finally {
      Runnable orphan = own.takeNext();
      if (orphan != null) {
        execute(orphan);
      }
    }
  }
}
