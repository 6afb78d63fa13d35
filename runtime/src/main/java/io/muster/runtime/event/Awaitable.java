package io.muster.runtime.event;

import org.jspecify.annotations.Nullable;

/** Something a thread can wait for. */
public interface Awaitable {
  /** Needs no lock, and drives nothing. */
  boolean isSettled();

  boolean hasFailed();

  /**
   * Has a thread unparked on settling; returns what undoes that. Both are called under the lock.
   */
  Runnable wakeOnSettling(Thread thread);

  /** Says what is waited for. Called under the lock. */
  WaitReason waitReason();

  /** The same, for a thread that holds only the JVM's lock. */
  default WaitReason describeWait() {
    Scope scope = scope();
    return scope == null ? waitReason() : scope.driver().lockedGet(this::waitReason);
  }

  /** Returns the rank whose run alone can settle this, or null if something else might. */
  @Nullable Scope scope();

  /** Returns the {@link Work#affinity} of work that the waiting thread may do itself. */
  default @Nullable Object affinity() {
    return null;
  }
}
