package io.muster.runtime.event;

import org.jspecify.annotations.Nullable;

/** Something a thread can wait for. */
public interface Awaitable {
  /** Tells whether the wait is over. This needs no lock, and polls no link. */
  boolean isSettled();

  boolean hasFailed();

  /**
   * Arranges for the thread to be unparked when this settles, and returns the action that undoes
   * the arrangement. Call this method and that action under the lock.
   */
  Runnable wakeOnSettling(Thread thread);

  /** Says what is waited for. Called under the lock. */
  WaitReason waitReason();

  /** Does what {@link #waitReason} does, for a thread that holds only the JVM's lock. */
  default WaitReason describeWait() {
    Scope scope = scope();
    return scope == null ? waitReason() : scope.driver().lockedGet(this::waitReason);
  }

  /**
   * Returns the rank, in its run, that this belongs to. Returns null if something outside that run
   * might settle this too.
   */
  @Nullable Scope scope();

  /** Returns the {@link Work#affinity} of work that the waiting thread may do itself. */
  default @Nullable Object affinity() {
    return null;
  }
}
