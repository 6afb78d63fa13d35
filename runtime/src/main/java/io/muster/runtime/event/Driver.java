package io.muster.runtime.event;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The runtime's one lock, and the only way to wait. The state machines of this module have no
 * threads: whoever holds the lock runs them, and a thread that waits polls the links meanwhile.
 */
public interface Driver {
  /** A timeout for {@link #await}. */
  long FOREVER = Long.MAX_VALUE;

  /** Takes the lock. A thread that holds it twice must not wait. */
  void lock();

  /** The outermost call delivers what the holder sent within this JVM, then frees the lock. */
  void unlock();

  default void locked(Runnable body) {
    lock();
    try {
      body.run();
    } finally {
      unlock();
    }
  }

  default <T> T lockedGet(Supplier<T> body) {
    lock();
    try {
      return body.get();
    } finally {
      unlock();
    }
  }

  /**
   * Waits, with the lock held before and after but not throughout.
   *
   * @throws io.muster.WaitTimeoutException at the limit
   * @throws io.muster.WaitInterruptedException if the thread is interrupted
   * @throws io.muster.DeadlockException if the wait was found to be deadlocked
   */
  void await(Awaitable awaitable, long timeoutNanos);

  /** Waits like {@link #await} for what needs nothing of user code, ignoring interrupts. */
  void awaitUninterruptibly(Awaitable awaitable);

  /**
   * Holds back a caller that is running ahead, with the lock held as for {@link #await}. Returns
   * when the condition holds, at the limit, or if the thread is interrupted.
   */
  void pause(BooleanSupplier until, long timeoutNanos);

  /** Polls the links once, if the lock is free. Call it without the lock. */
  void pollOnce();

  /**
   * Runs an action under the lock: never within this call, and before the links are next polled.
   * Any thread may call it.
   */
  void post(Runnable action);

  /** Queues user code for a background worker. Call it with the lock held. */
  void offload(Work work);

  /** Queued work may be finished without being run. Call it with the lock held. */
  default void onWithdrawn(Work work) {}

  /** Tells whether the caller is a background worker. */
  boolean onWorker();
}
