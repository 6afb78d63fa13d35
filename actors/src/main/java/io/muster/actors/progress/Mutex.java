package io.muster.actors.progress;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A reentrant lock whose holder can tell cheaply that another thread wants it. Unlike the JDK's
 * locks it allocates nothing for a thread that has to wait, which sleeps on a monitor.
 */
final class Mutex {
  private static final int FREE = 0;
  private static final int HELD = 1;

  /** Held, and a thread may be asleep on the monitor. */
  private static final int AWAITED = 2;

  private static final int SPINS = 256;

  private final AtomicInteger state = new AtomicInteger();
  private final AtomicInteger contenders = new AtomicInteger();

  /** Other threads may read a stale value, but never themselves. */
  private @Nullable Thread holder;

  private int reentries;

  boolean tryLock() {
    if (!state.compareAndSet(FREE, HELD)) {
      return false;
    }
    holder = Thread.currentThread();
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
    boolean interrupted = Thread.interrupted();
    synchronized (this) {
      while (state.getAndSet(AWAITED) != FREE) {
        try {
          wait();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    holder = Thread.currentThread();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  void unlock() {
    if (reentries > 0) {
      reentries--;
      return;
    }
    holder = null;
    if (state.getAndSet(FREE) == AWAITED) {
      wakeOne();
    }
  }

  /** The one woken marks the lock as awaited again, so the others get their turns. */
  private synchronized void wakeOne() {
    notify();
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
