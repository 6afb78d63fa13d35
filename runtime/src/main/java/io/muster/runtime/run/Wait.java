package io.muster.runtime.run;

import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Scope;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One sleep of a thread in a call to Muster, as status and deadlock reports see it. Guarded by the
 * lock, except that the sleeping thread reads the verdict of a deadlock without it.
 */
public final class Wait {
  private static final Awaitable NOTHING = Promise.settled(null, Outcome.DONE);
  long id;
  @Nullable Thread thread;
  Awaitable awaitable = NOTHING;

  /** The rank whose program or work the thread runs, or null for a thread of the user's own. */
  @Nullable Scope owner;

  boolean timed;
  long sinceNanos;

  /** Its index among the open {@link Waits}. */
  int slot;

  /** The run that also lists this wait, at index {@link #slotInRun}. */
  @Nullable Run run;

  int slotInRun;

  private volatile @Nullable String deadlock;
  private volatile boolean released;

  Wait() {}

  void open(long id, Awaitable awaitable, @Nullable Scope owner, boolean timed, long sinceNanos) {
    this.id = id;
    this.thread = Thread.currentThread();
    this.awaitable = awaitable;
    this.owner = owner;
    this.timed = timed;
    this.sinceNanos = sinceNanos;
  }

  void clear() {
    thread = null;
    awaitable = NOTHING;
    owner = null;
    run = null;
    deadlock = null;
    released = false;
  }

  /** From now on, a failure of the wait is put down to the deadlock. */
  void markDeadlocked(String report) {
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

  /** Returns the report if the wait has ended by a verdict of deadlock. */
  public @Nullable String verdict() {
    return (awaitable.isSettled() ? awaitable.hasFailed() : released) ? deadlock : null;
  }
}
