package io.muster.actors.progress;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A reentrant lock whose holder can tell cheaply that another thread wants it.
 *
 * <p>The JDK's {@code ReentrantLock} does not serve here, because a user's thread may run out of
 * stack or heap inside a call. That lock allocates for a thread that has to wait, and stays held
 * for ever by a thread that had no stack left to free it. This one sleeps on a monitor, and after
 * such a failure it can be taken from its holder.
 */
final class Mutex {
  private static final int FREE = 0;
  private static final int HELD = 1;

  /** Held, and a thread may be asleep on the monitor. */
  private static final int AWAITED = 2;

  private static final int SPINS = 256;

  private static final long LOOK_AGAIN_MILLIS = 100;
  private static final int LOOKS_BEFORE_TAKING = 10;

  private final BooleanSupplier mayBeLost;
  private final AtomicInteger state = new AtomicInteger();
  private final AtomicInteger contenders = new AtomicInteger();

  /**
   * Not volatile. Another thread may read a stale value, but never wrongly reads itself as the
   * holder.
   */
  private @Nullable Thread holder;

  private int reentries;

  /**
   * While {@code mayBeLost} is true, a waiter takes the lock from a holder that has kept it for a
   * second. That holder may have run out of stack, and been unable to free the lock.
   */
  Mutex(BooleanSupplier mayBeLost) {
    this.mayBeLost = mayBeLost;
  }

  boolean tryLock() {
    Thread caller = Thread.currentThread();
    if (!state.compareAndSet(FREE, HELD)) {
      return false;
    }
    holder = caller;
    return true;
  }

  void lock() {
    if (!tryLock()) {
      contend();
    }
  }

  private void contend() {
    if (isHeldByCaller()) {
      reentries++;
      return;
    }
    contenders.incrementAndGet();
    boolean held = false;
    for (int tries = 0; tries < SPINS && !held; tries++) {
      Thread.onSpinWait();
      held = state.get() == FREE && tryLock();
    }
    if (!held) {
      sleepUntilHeld();
    }
    contenders.decrementAndGet();
  }

  private void sleepUntilHeld() {
    Thread caller = Thread.currentThread();
    boolean interrupted = Thread.interrupted();
    synchronized (this) {
      for (int looks = 0; state.getAndSet(AWAITED) != FREE && looks < LOOKS_BEFORE_TAKING; ) {
        Thread seen = holder;
        long since = System.nanoTime();
        try {
          wait(LOOK_AGAIN_MILLIS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
        boolean kept =
            holder == seen && (System.nanoTime() - since) / 1_000_000 >= LOOK_AGAIN_MILLIS / 2;
        looks = kept && mayBeLost.getAsBoolean() ? looks + 1 : 0;
      }
      holder = caller;
      reentries = 0;
    }
    if (interrupted) {
      caller.interrupt();
    }
  }

  /**
   * Frees the lock. Does nothing if the caller is not the holder, as when the lock was taken from
   * it after a failure.
   */
  void unlock() {
    if (!isHeldByCaller()) {
      return;
    } else if (reentries > 0) {
      reentries--;
      return;
    }
    holder = null;
    if (state.getAndSet(FREE) == AWAITED) {
      wakeOne();
    }
  }

  /**
   * Wakes one sleeper. That thread marks the lock as awaited again, so the others get their turns.
   */
  private synchronized void wakeOne() {
    notify();
  }

  boolean isFree() {
    return state.get() == FREE;
  }

  boolean isHeldByCaller() {
    return holder == Thread.currentThread();
  }

  /** Only the holder may ask. */
  boolean isReentered() {
    return reentries > 0;
  }

  boolean isWanted() {
    return contenders.get() > 0;
  }
}
