package io.muster.actors.progress;

import io.muster.runtime.run.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Drives the links when no waiting thread does, so that tasks, barriers and one-sided calls advance
 * while the ranks compute.
 *
 * <p>Calls never signal it. While they keep polling, it only looks in every 1 to 4 ms. Once they
 * stop, it asks every link to wake it, polls once more, and sleeps in a selector until the engine's
 * next tick, which it gives.
 */
public final class ProgressThread {
  private static final long LOOK_IN_NANOS = 1_000_000;

  /**
   * Each look takes a core from a rank for a moment, so they grow rarer while calls keep coming.
   */
  private static final long MAX_LOOK_IN_NANOS = 4_000_000;

  private static final long TICK_NANOS = Engine.TICK_MILLIS * 1_000_000;

  /** A reply often draws the next request at once, which then needs no doorbell. */
  private static final long LINGER_NANOS = 50_000;

  private final ProgressEngine driver;
  private volatile @Nullable Selector selector;
  private volatile @Nullable Thread thread;
  private volatile boolean running;
  private volatile boolean needed;

  /** Written under the lock. This thread's unlocked read is only a hint, and follows a park. */
  private long polls;

  private boolean selecting;
  private boolean backlog;

  /** Whether a thread polls that will arm the links itself when it stops. */
  private boolean relieved;

  private long tickNanos = System.nanoTime() + TICK_NANOS;

  /** What a selector's key is attached to. */
  public interface Sleeper {
    /** Called under the lock: from now on, anything that comes must make the key ready. */
    void arm();

    /** Called under the lock: undoes {@link #arm}, if this link can; tells which. */
    default boolean disarm() {
      return false;
    }

    /** Called under the lock when the key is ready. */
    void onReady();
  }

  ProgressThread(ProgressEngine driver) {
    this.driver = driver;
  }

  public void start() throws IOException {
    Selector opened = Selector.open();
    selector = opened;
    running = true;
    Thread started = new Thread(() -> run(opened), "muster-progress");
    started.setDaemon(true);
    // It may have died in the middle of a protocol's step, so it is never restarted.
    started.setUncaughtExceptionHandler(
        (t, failure) -> {
          running = false;
          driver.failNow(failure);
        });
    thread = started;
    started.start();
  }

  /** Tells whether the thread ended in time. */
  public boolean stop(Duration deadline) {
    running = false;
    wake();
    Thread stopping = thread;
    try {
      if (stopping != null) {
        stopping.join(deadline.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return stopping == null || !stopping.isAlive();
  }

  public Selector selector() {
    return Objects.requireNonNull(selector);
  }

  boolean isRunning() {
    return running;
  }

  boolean isCaller() {
    return thread == Thread.currentThread();
  }

  void countPoll() {
    polls++;
  }

  /** Any thread may call it. */
  public void wake() {
    needed = true;
    LockSupport.unpark(thread);
    Selector current = selector;
    if (current != null) {
      current.wakeup();
    }
  }

  /** Call it under the lock: the last thread that polled has stopped. */
  void takeOver() {
    needed = true;
    if (!selecting) {
      LockSupport.unpark(thread);
    }
  }

  /** Call it under the lock: there is output to push on, of which a sleeper would not hear. */
  public void notice() {
    if (selecting) {
      selecting = false;
      selector().wakeup();
    }
  }

  /**
   * Call it under the lock. Runs a short spell of polling, through which this thread can sleep: it
   * is woken neither by a doorbell meanwhile, nor to take over afterwards.
   */
  void relieve(Runnable polling) {
    relieved = true;
    try {
      if (selecting && running) {
        disarm(selector());
      }
      polling.run();
    } finally {
      relieved = false;
      if (selecting && running) {
        arm(selector());
        if (driver.advance(null, true)) {
          notice();
        }
      }
    }
  }

  private static void arm(Selector keys) {
    for (SelectionKey key : keys.keys()) {
      if (key.isValid()) {
        sleeperOf(key).arm();
      }
    }
  }

  /** Tells whether no link will make its key ready. */
  private static boolean disarm(Selector keys) {
    boolean all = true;
    for (SelectionKey key : keys.keys()) {
      all &= !key.isValid() || sleeperOf(key).disarm();
    }
    return all;
  }

  private void run(Selector keys) {
    try (keys) {
      for (long seen = -1, pause = LOOK_IN_NANOS; running; ) {
        driver.reportFailure();
        tickIfDue(System.nanoTime());
        long current = polls;
        if ((needed || current == seen) && drive(keys)) {
          seen = current;
          pause = LOOK_IN_NANOS;
          sleep(keys);
        } else {
          seen = polls;
          if (!needed) {
            LockSupport.parkNanos(pause);
            pause = Math.min(MAX_LOOK_IN_NANOS, pause + pause / 16);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean tickIfDue(long now) {
    boolean due = now - tickNanos >= 0;
    if (due) {
      tickNanos = now + TICK_NANOS;
      driver.locked(driver.engine()::tick);
    }
    return due;
  }

  /** Polls until the links are quiet and armed, or until another thread polls; tells which. */
  private boolean drive(Selector keys) {
    driver.lock();
    try {
      long movedAt = System.nanoTime() - LINGER_NANOS;
      long pollsAtStart = polls;
      for (boolean first = true; running; first = false) {
        if (needed) {
          pollsAtStart = polls;
        }
        needed = false;
        // A rank's thread takes the lock for one poll at a time, and so shows only in the count.
        if (driver.pollers > 0 || (polls != pollsAtStart)) {
          selecting = relieved && disarm(keys);
          backlog = false;
          return selecting;
        }
        boolean moved = driver.advance(null, first);
        long now = System.nanoTime();
        moved |= tickIfDue(now);
        if (!moved && (now - movedAt >= LINGER_NANOS || driver.idleStrategy().isCrowded(now))) {
          arm(keys);
          moved = driver.advance(null, true);
          if (!moved) {
            selecting = true;
            backlog = driver.engine().transport().backlog() > 0;
            return true;
          }
        }
        if (moved) {
          movedAt = now;
          driver.yieldLock();
        } else {
          driver.yieldCore(now);
        }
      }
      return false;
    } finally {
      driver.release();
    }
  }

  private void sleep(Selector keys) throws IOException {
    if (driver.hasFailed()) {
      // The links are no longer read, so their keys would stay ready.
      LockSupport.parkNanos(LOOK_IN_NANOS);
    }
    // Nothing announces room in a ring, so a backlog is looked at again by the clock.
    keys.select(backlog ? 1 : Math.max(0, tickNanos - System.nanoTime()) / 1_000_000 + 1);
    driver.lock();
    try {
      selecting = false;
      for (SelectionKey key : keys.selectedKeys()) {
        if (key.isValid()) {
          sleeperOf(key).onReady();
        }
      }
      keys.selectedKeys().clear();
    } finally {
      driver.release();
    }
  }

  private static Sleeper sleeperOf(SelectionKey key) {
    return (Sleeper) key.attachment();
  }
}
