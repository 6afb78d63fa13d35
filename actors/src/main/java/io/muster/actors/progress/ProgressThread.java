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
 * Polls the links when no waiting thread does, so that tasks, barriers and one-sided calls advance
 * while the ranks compute. It also gives the engine its regular tick.
 *
 * <p>A call wakes this thread only if the caller goes to sleep, or leaves output unsent. While
 * calls keep polling, the thread only looks in every 1 to 4 ms. Once they stop, it <em>arms</em>
 * every link, which asks the peer to wake it. It then polls once more, and sleeps in a selector
 * until a link wakes it or the next tick is due.
 */
public final class ProgressThread {
  private static final long LOOK_IN_NANOS = 1_000_000;

  /**
   * Each look takes a core from a rank for a moment, so they grow rarer while calls keep coming.
   */
  private static final long MAX_LOOK_IN_NANOS = 4_000_000;

  private static final long TICK_NANOS = Engine.TICK_MILLIS * 1_000_000;

  /**
   * How long this thread polls on after a message. The next message often follows at once, and its
   * sender then need not wake this JVM.
   */
  private static final long LINGER_NANOS = 50_000;

  private final ProgressEngine driver;
  private volatile @Nullable Selector selector;
  private volatile @Nullable Thread thread;
  private volatile boolean running;
  private volatile boolean needed;

  /**
   * How many times waiting threads have polled. It is written under the lock. The progress thread
   * also reads it without the lock, but only as a hint.
   */
  private long polls;

  private boolean selecting;
  private boolean backlog;

  /** Whether a thread is in {@link #relieve}. That thread arms the links itself when it stops. */
  private boolean relieved;

  private long tickNanos = System.nanoTime() + TICK_NANOS;

  /** A link, as the progress thread's selector sees it. Each key has one as its attachment. */
  public interface Sleeper {
    /** Called under the lock: from now on, anything that comes must make the key ready. */
    void arm();

    /** Called under the lock: undoes {@link #arm}, or returns false if this link cannot. */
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
    // The thread may have died in the middle of a protocol's step, so it is never restarted.
    started.setUncaughtExceptionHandler(
        (t, failure) -> {
          running = false;
          driver.failNow(failure);
        });
    thread = started;
    started.start();
  }

  /** Stops the thread, and tells whether it ended in time. */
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

  /** Makes the progress thread poll now. Any thread may call this. */
  public void wake() {
    needed = true;
    LockSupport.unpark(thread);
    Selector current = selector;
    if (current != null) {
      current.wakeup();
    }
  }

  /**
   * Asks the progress thread to poll, because the last thread that polled has stopped. Call it
   * under the lock.
   */
  void takeOver() {
    needed = true;
    if (!selecting) {
      LockSupport.unpark(thread);
    }
  }

  /**
   * Wakes the progress thread if it sleeps in the selector, because there is output to send of
   * which no link would tell it. Call this under the lock.
   */
  public void notice() {
    if (selecting) {
      selecting = false;
      selector().wakeup();
    }
  }

  /**
   * Lets the caller poll for a short time while the progress thread sleeps on. While the caller
   * polls, peers need not wake this JVM. So the caller disarms the links, and arms them again when
   * it stops. Call this under the lock.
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

  /** Disarms the links, and tells whether all of them could be disarmed. */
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

  /**
   * Polls until the links are quiet and armed, or until another thread polls. Returns true if the
   * progress thread may now sleep in the selector.
   */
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
        // A rank's thread counts as a poller only during one poll, so only the count of polls shows
        // it.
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
    // A peer does not signal that a ring has room again, so with a backlog this wakes every 1 ms.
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
