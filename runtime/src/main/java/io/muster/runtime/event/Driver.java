package io.muster.runtime.event;

import io.muster.runtime.transport.Guard;
import io.muster.runtime.transport.Station;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lock, and the only way to wait. The state machines of this module have no threads. Whichever
 * thread holds their lock runs them, and a thread that waits polls for messages meanwhile.
 *
 * <p>The JVM has a driver, which guards its links, its roster and its runs. If the JVM starts with
 * several ranks, each rank has a driver too, which guards that rank's communicators. If the JVM
 * starts with one rank, that rank uses the JVM's driver. Where a comment says just "the lock", it
 * means {@link #lock}, which takes both the JVM's lock and the rank's.
 */
public abstract class Driver implements Guard {
  /** The timeout that makes {@link #await} wait without a limit. */
  public static final long FOREVER = Long.MAX_VALUE;

  /**
   * The error after which the protocols' state cannot be trusted, or null. Once it is set, the
   * JVM's ranks are failed in an orderly way.
   *
   * <p>Running out of stack or heap can stop a protocol anywhere, so every method that takes the
   * lock catches such an error and stores it here. This is a field because there may be no stack
   * left to call a method.
   */
  public volatile @Nullable Throwable failure;

  /** The JVM's driver. Only the {@link #failure} of that driver is ever read. */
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

  /** Returns the rank's station if this is a rank's own driver, and null otherwise. */
  public @Nullable Station station() {
    return null;
  }

  /** Sets {@link #failure}, unless it is set already. Any thread may call this. */
  public abstract void fail(Throwable cause);

  /**
   * Takes the JVM's lock, and then the rank's. The locks are reentrant, but a thread that holds
   * them twice must not wait.
   */
  @Override
  public abstract void lock();

  /** Takes only the rank's lock, which is enough for its tagged messages and its collectives. */
  public void lockOwn() {
    lock();
  }

  /**
   * Runs the body under the rank's lock, or skips it if another thread holds that lock just now.
   * The caller must hold the JVM's lock.
   */
  public void lockedIfFree(Runnable body) {
    locked(body);
  }

  /**
   * Runs an action under both locks. The caller must hold the rank's lock. If it holds the JVM's
   * lock too, the action runs now. Otherwise it runs as soon as any thread takes both.
   */
  public void withJvm(Runnable action) {
    action.run();
  }

  /**
   * Counts an asynchronous operation that begins (1) or ends (-1). While such an operation is
   * pending, other threads deliver the rank's messages. Call this under the rank's lock.
   */
  public void countPending(int change) {}

  /**
   * Frees the lock. The outermost call first delivers the messages that the holder has sent within
   * this JVM.
   */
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
   * Waits until the awaitable has settled. The caller holds the lock before and after, but the lock
   * is freed in between.
   *
   * @throws io.muster.WaitTimeoutException if the timeout passes first
   * @throws io.muster.WaitInterruptedException if the thread is interrupted
   * @throws io.muster.DeadlockException if the wait was found to be deadlocked
   */
  public abstract void await(Awaitable awaitable, long timeoutNanos);

  /**
   * Waits like {@link #await}, but ignores interrupts. Use it only for something that will settle
   * whatever the users' code does.
   */
  public abstract void awaitUninterruptibly(Awaitable awaitable);

  /**
   * Holds back a caller that starts operations faster than they finish. The lock is held as for
   * {@link #await}. Returns when the condition holds, the timeout passes, or the thread is
   * interrupted.
   */
  public abstract void pause(BooleanSupplier until, long timeoutNanos);

  /** Polls the links once, if the lock is free. Call it without the lock. */
  public abstract void pollOnce();

  /**
   * Runs an action under the lock, later than this call but before the links are next polled. Any
   * thread may call this.
   */
  public abstract void post(Runnable action);

  /** Queues user code for a background worker. Call it with the lock held. */
  public abstract void offload(Work work);

  /**
   * Says that queued work has been withdrawn, so the pool may finish that work without running it.
   * Call this with the lock held.
   */
  public void onWithdrawn(Work work) {}

  /** Tells whether the caller is a background worker. */
  public abstract boolean onWorker();
}
