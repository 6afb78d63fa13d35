package io.muster.actors.progress;

import io.muster.DeadlockException;
import io.muster.WaitInterruptedException;
import io.muster.WaitTimeoutException;
import io.muster.actors.threads.UserThread;
import io.muster.actors.threads.WorkerPool;
import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.Scope;
import io.muster.runtime.run.Wait;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * How a thread waits: it polls the links while that is likely to pay, then leaves them to the
 * {@link ProgressThread} and sleeps. The caller holds the lock before and after, not throughout.
 */
final class WaitLoop {
  /** A spin-wait hint delays the reply that it waits for, so the first polls go without. */
  private static final int EAGER_POLLS = 128;

  private static final long PAUSE_NANOS = 100_000;

  private static final long STALL_NANOS = 300_000;

  /**
   * After this long, idle links no longer take turns: a yield between two turns can be slow. It is
   * well over the 100 µs in which 64 sockets are polled, or two ranks would keep each other at it.
   */
  static final long EVERY_LINK_NANOS = 500_000;

  /** A pause up to this long is not worth sleeping through. */
  private static final long LINGER_LIMIT_NANOS = 1_000_000;

  private final ProgressEngine driver;
  private final ProgressThread progress;
  private final IdleStrategy idleStrategy;
  private final WorkerPool workers;

  /** What a waiting thread does now and then, without the lock, while nothing comes. */
  volatile Runnable onStall = () -> {};

  WaitLoop(ProgressEngine driver, WorkerPool workers) {
    this.driver = driver;
    this.progress = driver.progress();
    this.idleStrategy = driver.idleStrategy();
    this.workers = workers;
  }

  void await(Awaitable awaitable, long timeoutNanos, boolean interruptible) {
    if (!awaitable.isSettled()) {
      long start = timeoutNanos == Driver.FOREVER ? 0 : System.nanoTime();
      await(awaitable, start, timeoutNanos, interruptible, true);
    }
  }

  /** Without {@code spins} it sleeps at once, as a thread does that has polled for its rank. */
  void await(
      Awaitable awaitable, long start, long timeoutNanos, boolean interruptible, boolean spins) {
    UserThread worker =
        Thread.currentThread() instanceof UserThread own && own.isWorking() ? own : null;
    if (worker != null) {
      workers.onBlock(worker, interruptible);
    }
    try {
      if (!spins || !spin(awaitable, start, timeoutNanos, interruptible)) {
        sleep(awaitable, start, timeoutNanos, interruptible);
      }
    } finally {
      if (worker != null) {
        workers.onResume(worker);
      }
    }
  }

  /** Polls until the wait is over, or until it is time to sleep; tells which. */
  private boolean spin(Awaitable awaitable, long start, long timeoutNanos, boolean interruptible) {
    Object affinity = timeoutNanos == Driver.FOREVER ? awaitable.affinity() : null;
    boolean spinning = driver.pollers < idleStrategy.maxPollers();
    driver.pollers++;
    try {
      long idleSince = 0;
      for (int idle = 0; ; idle++) {
        progress.countPoll();
        boolean everyLink = idleSince != 0 && System.nanoTime() - idleSince > EVERY_LINK_NANOS;
        boolean moved = driver.advance(affinity, everyLink);
        // Beside another poller, traffic is no sign that this thread's wait is about to end.
        // But copies need all the threads that they can get.
        moved &= driver.pollers == 1 || driver.engine().transport().copies().anyWaiting();
        if (moved) {
          idle = 0;
        }
        if (awaitable.isSettled()) {
          return true;
        }
        if (!spinning
            || (timeoutNanos != Driver.FOREVER && System.nanoTime() - start >= timeoutNanos)
            || (interruptible && Thread.currentThread().isInterrupted())) {
          return false;
        }
        if (moved || (idle < idleStrategy.spins() && driver.pollers == 1)) {
          idleSince = 0;
          if (idle >= EAGER_POLLS || driver.isLockWanted()) {
            driver.yieldLock();
          }
          continue;
        }
        idleSince = idleSince == 0 ? System.nanoTime() : idleSince;
        if (!idle(awaitable, idleSince)) {
          return false;
        }
      }
    } finally {
      driver.pollers--;
    }
  }

  /** Gives up the lock and the core for a moment, or tells by false that it is time to sleep. */
  private boolean idle(Awaitable awaitable, long idleSince) {
    long now = System.nanoTime();
    if (idleStrategy.isSpent(idleSince, now, driver.pollers)) {
      return false;
    }
    driver.release();
    yieldCore(awaitable, idleSince, now);
    driver.lock();
    return true;
  }

  /** The same, for one of so many threads that wait without a lock. */
  boolean yieldFor(Awaitable awaitable, long idleSince, long now, int yielders) {
    if (yielders > idleStrategy.maxPollers() || idleStrategy.isSpent(idleSince, now, 1)) {
      return false;
    }
    yieldCore(awaitable, idleSince, now);
    return true;
  }

  private void yieldCore(Awaitable awaitable, long idleSince, long now) {
    if (now - idleSince > STALL_NANOS) {
      onStall.run();
    }
    if (!awaitable.isSettled()) {
      idleStrategy.yieldCore(now);
    }
  }

  /** The rank's lock orders this before the settling, or after it. */
  private Runnable wakeOnSettling(Awaitable awaitable, Thread thread) {
    Scope scope = awaitable.scope();
    // A promise needs no lock for this, and may belong to another job.
    Driver owner = awaitable instanceof Operation && scope != null ? scope.driver() : driver;
    owner.lock();
    try {
      return awaitable.wakeOnSettling(thread);
    } finally {
      owner.unlock();
    }
  }

  private void sleep(Awaitable awaitable, long start, long timeoutNanos, boolean interruptible) {
    Thread thread = Thread.currentThread();
    boolean timed = timeoutNanos != Driver.FOREVER;
    Wait wait =
        driver
            .engine()
            .waits()
            .begin(awaitable, UserThread.currentScope(), timed || !interruptible);
    Runnable undo = wakeOnSettling(awaitable, thread);
    driver.handOver();
    boolean interrupted = false;
    String deadlock;
    driver.unlock();
    try {
      onStall.run();
      while (!awaitable.isSettled() && !wait.isReleased() && driver.endedBy == null) {
        interrupted |= Thread.interrupted();
        long left = timed ? timeoutNanos - (System.nanoTime() - start) : Driver.FOREVER;
        if ((interrupted && interruptible) || left <= 0) {
          break;
        } else if (timed) {
          LockSupport.parkNanos(awaitable, left);
        } else {
          LockSupport.park(awaitable);
        }
      }
    } finally {
      driver.lock();
      undo.run();
      deadlock = wait.verdict();
      driver.engine().waits().end(wait);
      if (interrupted) {
        thread.interrupt();
      }
    }
    if (deadlock != null) {
      throw new DeadlockException(deadlock);
    }
    if (!awaitable.isSettled() && driver.endedBy != null) {
      throw new IllegalStateException("the runtime of this JVM has failed", driver.endedBy);
    }
    if (!awaitable.isSettled()) {
      String outer = driver.engine().host().whereIs(thread).call();
      String call = outer.isEmpty() ? awaitable.describeWait().call() : outer;
      throw interrupted
          ? new WaitInterruptedException("interrupted while waiting for " + call)
          : new WaitTimeoutException(
              "still waiting for %s after %d ms".formatted(call, timeoutNanos / 1_000_000));
    }
  }

  void pause(BooleanSupplier until, long timeoutNanos) {
    if (until.getAsBoolean()) {
      return;
    }
    long start = System.nanoTime();
    driver.pollers++;
    try {
      for (int idle = 0; ; idle++) {
        progress.countPoll();
        idle = driver.advance(null, System.nanoTime() - start > EVERY_LINK_NANOS) ? 0 : idle;
        long now = System.nanoTime();
        if (until.getAsBoolean()
            || now - start >= timeoutNanos
            || Thread.currentThread().isInterrupted()) {
          return;
        }
        if (idle <= idleStrategy.spins() && driver.pollers == 1) {
          driver.yieldLock();
        } else if (!idleStrategy.isSpent(start, now, 1)) {
          driver.yieldCore(now);
        } else if (timeoutNanos <= LINGER_LIMIT_NANOS) {
          return;
        } else {
          driver.release();
          LockSupport.parkNanos(PAUSE_NANOS);
          driver.lock();
        }
      }
    } finally {
      driver.pollers--;
    }
  }
}
