package io.muster.runtime.event;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A send, a receive or a collective under way. Unlike a {@link Promise}, an operation is guarded by
 * its rank's lock and has one observer at most. After it has succeeded it can be started again, so
 * a blocking call allocates nothing.
 */
public abstract class Operation implements Awaitable {
  private static final VarHandle SETTLED;

  static {
    try {
      SETTLED = MethodHandles.lookup().findVarHandle(Operation.class, "settled", boolean.class);
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  @SuppressWarnings("UnusedVariable") // Read and written through SETTLED.
  private boolean settled;

  private @Nullable RuntimeException failure;
  private @Nullable Observer observer;
  private @Nullable Thread waiter;
  private @Nullable Runnable forgetWaiter;

  /** Hears, under the lock, that an operation has settled. */
  public interface Observer {
    void onSettled(Operation operation);
  }

  public final void observe(@Nullable Observer observer) {
    this.observer = observer;
  }

  protected final void reopen() {
    settled = false;
    failure = null;
  }

  /** Ends the operation, which must not touch the user's memory afterwards. */
  protected final void settle(@Nullable RuntimeException failure) {
    this.failure = failure;
    SETTLED.setRelease(this, true);
    if (waiter != null) {
      LockSupport.unpark(waiter);
    }
    if (observer != null) {
      observer.onSettled(this);
    }
  }

  public final @Nullable RuntimeException failure() {
    return failure;
  }

  public final boolean isCancelled() {
    return failure instanceof CancellationException;
  }

  /**
   * Asks to cancel the operation, and tells whether that may work. After true, the operation
   * settles whatever the users' code does, either as cancelled or with its normal result.
   */
  public boolean cancel() {
    return false;
  }

  /**
   * Says that the caller has stopped waiting. The operation must then settle whatever the users'
   * code does.
   */
  public void abandon(RuntimeException cause) {
    cancel();
  }

  @Override
  public final boolean isSettled() {
    return (boolean) SETTLED.getAcquire(this);
  }

  @Override
  public final boolean hasFailed() {
    return failure != null;
  }

  @Override
  public final Runnable wakeOnSettling(Thread thread) {
    waiter = thread;
    if (forgetWaiter == null) {
      forgetWaiter = () -> waiter = null;
    }
    return forgetWaiter;
  }
}
