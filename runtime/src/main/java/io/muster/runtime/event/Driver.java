package io.muster.runtime.event;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The runtime's one lock, and the only way to wait. The state machines of this module have no
 * threads: whoever holds the lock runs them, and a thread that waits polls the links meanwhile.
 */
public abstract class Driver {
  /** A timeout for {@link #await}. */
  public static final long FOREVER = Long.MAX_VALUE;

  /**
   * Why the protocols' state cannot be trusted, once it cannot. The JVM's ranks then fail in order.
   *
   * <p>Running out of stack or heap can cut a step short anywhere, so whoever takes the lock stores
   * such an error here. It is a field because there may be no stack left for a call.
   */
  public volatile @Nullable Throwable failure;

  /** Sets {@link #failure}, unless it is set. Any thread may call it. */
  public abstract void fail(Throwable cause);

  /** Takes the lock. A thread that holds it twice must not wait. */
  public abstract void lock();

  /** The outermost call delivers what the holder sent within this JVM, then frees the lock. */
  public abstract void unlock();

  public final void locked(Runnable body) {
    lock();
    try {
      body.run();
    } catch (VirtualMachineError e) {
      failure = e;
      throw e;
    } finally {
      unlock();
    }
  }

  public final <T> T lockedGet(Supplier<T> body) {
    lock();
    try {
      return body.get();
    } catch (VirtualMachineError e) {
      failure = e;
      throw e;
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
  public abstract void await(Awaitable awaitable, long timeoutNanos);

  /** Waits like {@link #await} for what needs nothing of user code, ignoring interrupts. */
  public abstract void awaitUninterruptibly(Awaitable awaitable);

  /**
   * Holds back a caller that is running ahead, with the lock held as for {@link #await}. Returns
   * when the condition holds, at the limit, or if the thread is interrupted.
   */
  public abstract void pause(BooleanSupplier until, long timeoutNanos);

  /** Polls the links once, if the lock is free. Call it without the lock. */
  public abstract void pollOnce();

  /**
   * Runs an action under the lock: never within this call, and before the links are next polled.
   * Any thread may call it.
   */
  public abstract void post(Runnable action);

  /** Queues user code for a background worker. Call it with the lock held. */
  public abstract void offload(Work work);

  /** Queued work may be finished without being run. Call it with the lock held. */
  public void onWithdrawn(Work work) {}

  /** Tells whether the caller is a background worker. */
  public abstract boolean onWorker();
}
