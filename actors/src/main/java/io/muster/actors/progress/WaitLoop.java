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
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.Wait;
import io.muster.runtime.status.Activities;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * How a thread waits. Every wait of the JVM and of its ranks goes through the same three stages.
 *
 * <ol>
 *   <li><b>Spin.</b> The thread frees its locks and asks its {@link Poller} for news, as fast as it
 *       can. A rank's poller watches that rank's queue, and the JVM's polls the links.
 *   <li><b>Yield.</b> It goes on asking, but offers its core to other threads in between. The
 *       {@link IdleStrategy} says how long each of these two stages lasts.
 *   <li><b>Sleep.</b> It records the wait, so that a deadlock can be found, leaves the links to the
 *       {@link ProgressThread}, and parks. Whoever settles the operation wakes it.
 * </ol>
 *
 * <p>News starts the first stage again. A poller takes a lock only for one poll, and only if the
 * lock is free, so a waiter holds nothing that another thread needs.
 */
final class WaitLoop {
  /**
   * How many polls go without {@link Thread#onSpinWait}, which would delay seeing a quick reply.
   */
  private static final int EAGER_POLLS = 128;

  private static final long PAUSE_NANOS = 100_000;

  /** A pause up to this long is not worth sleeping through. */
  private static final long LINGER_LIMIT_NANOS = 1_000_000;

  private final ProgressEngine driver;
  private final IdleStrategy idleStrategy;
  private final WorkerPool workers;
  private final Poller links = new Links(() -> false);

  WaitLoop(ProgressEngine driver, WorkerPool workers) {
    this.driver = driver;
    this.idleStrategy = driver.idleStrategy();
    this.workers = workers;
  }

  void await(Awaitable awaitable, long timeoutNanos, boolean interruptible) {
    if (!awaitable.isSettled()) {
      long start = timeoutNanos == Driver.FOREVER ? 0 : System.nanoTime();
      tellProfile(awaitable, true);
      try {
        await(awaitable, start, timeoutNanos, interruptible, true);
      } finally {
        tellProfile(awaitable, false);
      }
    }
  }

  /** Tells the job's profile, if there is one, that this thread begins or ends a wait. */
  void tellProfile(Awaitable awaitable, boolean begins) {
    Activities profile = driver.engine().tracer().profile();
    if (profile != null && rankOf(awaitable) instanceof RankRun rank) {
      if (begins) {
        profile.onWait(rank.id());
      } else {
        profile.onWaitEnd(rank.id(), !(awaitable instanceof Operation));
      }
    }
  }

  private static @Nullable Scope rankOf(Awaitable awaitable) {
    Scope own = UserThread.currentScope();
    return own != null ? own : awaitable.scope();
  }

  /**
   * Waits under the JVM's lock. If {@code spins} is false the thread sleeps at once, because it has
   * already spun on its rank's queue.
   */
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

  /** Polls the links until the wait is over, and returns true, or until it is time to sleep. */
  private boolean spin(Awaitable awaitable, long start, long timeoutNanos, boolean interruptible) {
    driver.pollers++;
    try {
      boolean news = true;
      while (news && !awaitable.isSettled()) {
        news = watchLinks(links, awaitable, start, timeoutNanos, interruptible);
      }
      return awaitable.isSettled();
    } finally {
      driver.pollers--;
    }
  }

  /** Does what {@link #watch} does, for a thread that holds the JVM's lock before and after. */
  private boolean watchLinks(
      Poller poller,
      @Nullable Awaitable awaitable,
      long start,
      long timeoutNanos,
      boolean interruptible) {
    boolean unused = driver.pollAsWaiter(affinityOf(awaitable, timeoutNanos), 0);
    if (awaitable != null && awaitable.isSettled()) {
      return true;
    }
    driver.release();
    try {
      return watch(poller, awaitable, start, timeoutNanos, interruptible);
    } finally {
      driver.lock();
    }
  }

  /**
   * Returns the affinity of a wait. A wait with a timeout has none, since user code that the thread
   * ran could outlast the timeout.
   */
  static @Nullable Object affinityOf(@Nullable Awaitable awaitable, long timeoutNanos) {
    return awaitable != null && timeoutNanos == Driver.FOREVER ? awaitable.affinity() : null;
  }

  /**
   * Spins and then yields, with no lock held. Returns true when there is news or the wait is over,
   * and false when it is time to sleep or to give up.
   */
  boolean watch(
      Poller poller,
      @Nullable Awaitable awaitable,
      long start,
      long timeoutNanos,
      boolean interruptible) {
    Object affinity = affinityOf(awaitable, timeoutNanos);
    int spins = poller.isAlone() ? idleStrategy.nextSpins() : 0;
    long idleSince = 0;
    long now = 0;
    try {
      for (int round = 0; driver.failure == null; round++) {
        if ((timeoutNanos != Driver.FOREVER && System.nanoTime() - start >= timeoutNanos)
            || (interruptible && Thread.currentThread().isInterrupted())) {
          return false;
        } else if ((awaitable != null && awaitable.isSettled())
            || poller.poll(affinity, now - idleSince)) {
          if (spins > 0 && round == spins + 1) {
            idleStrategy.onNewsAfterFirstYield();
          }
          return true;
        } else if (round < spins) {
          if (round >= EAGER_POLLS) {
            Thread.onSpinWait();
          }
          continue;
        }
        now = System.nanoTime();
        if (round == spins) {
          idleSince = now;
          idleStrategy.countYielders(1);
        }
        if (!idleStrategy.idle(idleSince, now, poller.isAlone())) {
          return false;
        }
      }
      return false;
    } finally {
      if (now != 0) {
        idleStrategy.countYielders(-1);
      }
    }
  }

  /** Polls for a thread that counts among the JVM's pollers. */
  private final class Links implements Poller {
    /** Tells whether a pause is over. It is called under the lock. */
    private final BooleanSupplier isOver;

    Links(BooleanSupplier isOver) {
      this.isOver = isOver;
    }

    @Override
    public boolean poll(@Nullable Object affinity, long idleNanos) {
      if (!driver.tryLock()) {
        return false;
      }
      try {
        // With other pollers around, the traffic may be theirs, so it is not news for this thread.
        // But while copies wait, every thread should stay awake to help with them.
        return (driver.pollAsWaiter(affinity, idleNanos)
                && (isAlone() || driver.engine().transport().copies().anyWaiting()))
            || isOver.getAsBoolean();
      } finally {
        driver.release();
      }
    }

    @Override
    public boolean isAlone() {
      return driver.pollers <= 1;
    }
  }

  /**
   * Registers the thread to be woken. For an operation this takes the rank's lock, so that the
   * operation cannot settle in the middle of the registration.
   */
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
              "still waiting for %s after %s ms".formatted(call, timeoutNanos / 1_000_000));
    }
  }

  void pause(BooleanSupplier until, long timeoutNanos) {
    if (until.getAsBoolean()) {
      return;
    }
    long start = System.nanoTime();
    Poller poller = new Links(until);
    driver.pollers++;
    try {
      while (true) {
        boolean news = watchLinks(poller, null, start, timeoutNanos, true);
        if (until.getAsBoolean()
            || (!news && timeoutNanos <= LINGER_LIMIT_NANOS)
            || System.nanoTime() - start >= timeoutNanos
            || Thread.currentThread().isInterrupted()) {
          return;
        } else if (!news) {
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
