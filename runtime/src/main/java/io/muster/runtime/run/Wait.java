package io.muster.runtime.run;

import io.muster.DeadlockException;
import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Scope;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread that has waited long enough to sleep. Guarded by the lock, but for the verdict. */
public final class Wait {
  final long id;
  final Thread thread;
  final Awaitable awaitable;

  /** The rank whose program or work the thread runs, or null for a thread of the user's own. */
  final @Nullable Scope owner;

  final boolean timed;
  final long sinceNanos;
  private volatile @Nullable String deadlock;
  private volatile boolean released;

  Wait(long id, Awaitable awaitable, @Nullable Scope owner, boolean timed, long sinceNanos) {
    this.id = id;
    this.thread = Thread.currentThread();
    this.awaitable = awaitable;
    this.owner = owner;
    this.timed = timed;
    this.sinceNanos = sinceNanos;
  }

  /** From now on, a failure of the wait is put down to the deadlock. */
  void doom(String report) {
    deadlock = report;
  }

  void release() {
    if (deadlock != null) {
      released = true;
      LockSupport.unpark(thread);
    }
  }

  public boolean isReleased() {
    return released;
  }

  /** Throws if the wait has ended by a verdict of deadlock. */
  public void checkVerdict() {
    String report = deadlock;
    if (report != null && (awaitable.isSettled() ? awaitable.hasFailed() : released)) {
      throw new DeadlockException(report);
    }
  }
}
