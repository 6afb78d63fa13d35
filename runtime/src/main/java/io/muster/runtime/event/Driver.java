package io.muster.runtime.event;

import io.muster.runtime.transport.Guard;
import io.muster.runtime.transport.Station;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lock, and the only way to wait. The state machines of this module have no threads: whoever
 * holds their lock runs them, and a thread that waits polls for messages meanwhile.
 *
 * <p>The JVM has a driver, which guards its links, its roster and its runs. If the JVM starts with
 * several ranks, each rank has a driver too, which guards that rank's communicators. An only rank
 * uses the JVM's. Where a comment says just "the lock", it means {@link #lock}, which takes both.
 */
public abstract class Driver implements Guard {
  /** A timeout for {@link #await}. */
  public static final long FOREVER = Long.MAX_VALUE;

  /**
   * Why the protocols' state cannot be trusted, once it cannot. The JVM's ranks then fail in order.
   *
   * <p>Running out of stack or heap can cut a step short anywhere, so whoever takes the lock stores
   * such an error here. It is a field because there may be no stack left for a call.
   */
  public volatile @Nullable Throwable failure;

  /** The JVM's driver, whose {@link #failure} is the one that counts. */
  public final Driver root;

  protected Driver() {
    root = this;
  }

  protected Driver(Driver root) {
    this.root = root;
  }

  /** Returns the driver for a new rank of this JVM. */
  public Driver forRank() {
    return this;
  }

  /** Returns null unless this is a rank's own driver. */
  public @Nullable Station station() {
    return null;
  }

  /** Sets {@link #failure}, unless it is set. Any thread may call it. */
  public abstract void fail(Throwable cause);

  /** Takes the JVM's lock, and then the rank's. A thread that holds them twice must not wait. */
  @Override
  public abstract void lock();

  /** Takes only the rank's lock, which is enough for its tagged messages and its collectives. */
  public void lockOwn() {
    lock();
  }

  /** Call it under the JVM's lock. It does nothing if a thread is using the rank just now. */
  public void lockedIfFree(Runnable body) {
    locked(body);
  }

  /** Call it under the rank's lock. Runs an action with the JVM's too: now, or before any other. */
  public void withJvm(Runnable action) {
    action.run();
  }

  /**
   * Call it under the rank's lock: an operation that no thread waits for begins (1) or ends (-1).
   */
  public void countPending(int change) {}

  /** The outermost call delivers what the holder sent within this JVM, then frees the lock. */
  @Override
  public abstract void unlock();

  public final void locked(Runnable body) {
    lock();
    try {
      body.run();
    } catch (VirtualMachineError e) {
      root.failure = e;
      throw e;
    } finally {
      unlock();
    }
  }

  public final <T> T lockedGet(Supplier<T> body) {
    lock();
    return getAndUnlock(body);
  }

  public final <T> T ownLockedGet(Supplier<T> body) {
    lockOwn();
    return getAndUnlock(body);
  }

  private <T> T getAndUnlock(Supplier<T> body) {
    try {
      return body.get();
    } catch (VirtualMachineError e) {
      root.failure = e;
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
