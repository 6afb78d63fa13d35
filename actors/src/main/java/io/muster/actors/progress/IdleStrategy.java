package io.muster.actors.progress;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides how long a waiting thread keeps its core. The thread spins briefly, then yields, and then
 * sleeps. One instance serves all threads of a JVM.
 *
 * <p>The yields show what else runs on the core. If that is the peer that the thread waits for, the
 * thread skips the spinning, since the peer cannot answer meanwhile. If it is a thread that
 * computes, such as the JIT compiler, the core is <em>crowded</em>. The waiter then skips the
 * yielding, since each yield would cost it a whole time slice.
 */
public final class IdleStrategy {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int SPINS = 300;

  /**
   * How long a thread yields before it sleeps. Waking a sleeper takes about 50 µs, which is little
   * beside a wait this long.
   */
  private static final long YIELD_NANOS = 2_000_000;

  /** How long a thread yields while another thread of the JVM polls the same links. */
  private static final long SHARED_YIELD_NANOS = 200_000;

  /** A yield this long gave the core to a thread that computes, for a whole time slice. */
  private static final long COSTLY_YIELD_NANOS = 1_000_000;

  /**
   * The core counts as crowded once the time lost in costly yields exceeds all other time by this
   * much. An occasional heartbeat does not cost that much.
   */
  private static final long TOLERATED_NANOS = 20_000_000;

  private static final long CROWDED_NANOS = 100_000_000;

  /**
   * How long a thread spins on a crowded core. This must be longer than a sleeper takes to wake, or
   * two ranks that had slept once would keep sleeping.
   */
  private static final long CROWDED_SPIN_NANOS = 200_000;

  /**
   * After so many waits without spinning, a thread spins again, to see whether the peer has a core
   * of its own by now.
   */
  private static final int WAITS_ON_A_SHARED_CORE = 64;

  /** How many waiting threads are past their spinning and not yet asleep. */
  private final AtomicInteger yielders = new AtomicInteger();

  private volatile int spins = SPINS;

  // Hints, which threads may overwrite in any order.
  private volatile long crowdedAt = System.nanoTime() - CROWDED_NANOS;
  private volatile long countedTo = crowdedAt;
  private volatile long lostNanos;
  private int waitsWithoutSpinning;

  /**
   * Turns spinning off if there are more ranks than cores. A spinning rank would then only keep the
   * rank that it waits for from running.
   */
  public void adapt(int ranksOnThisMachine, int cores) {
    spins = ranksOnThisMachine > cores ? 0 : SPINS;
  }

  /** Returns how many times the wait that begins now should poll before it first yields. */
  int nextSpins() {
    if (waitsWithoutSpinning <= 0) {
      return spins;
    }
    waitsWithoutSpinning--;
    return 0;
  }

  /**
   * Called when spinning brought no news but the first yield did. That suggests that the peer runs
   * on the same core.
   */
  void onNewsAfterFirstYield() {
    waitsWithoutSpinning = WAITS_ON_A_SHARED_CORE;
  }

  /** Yields or spins for a moment. Returns false if the thread should sleep instead. */
  boolean idle(long idleSince, long now, boolean alone) {
    if (yielders() > 4 * CORES || now - idleSince > (alone ? YIELD_NANOS : SHARED_YIELD_NANOS)) {
      return false;
    } else if (isCrowded(now)) {
      Thread.onSpinWait();
      return alone && spins > 0 && now - idleSince < CROWDED_SPIN_NANOS;
    }
    yieldCore(now);
    return true;
  }

  /**
   * Tells whether yields have lately been costly. On a crowded core, a thread that sleeps gets the
   * core back sooner than a thread that yields.
   */
  boolean isCrowded(long now) {
    return now - crowdedAt < CROWDED_NANOS;
  }

  void yieldCore(long now) {
    Thread.yield();
    long after = System.nanoTime();
    if (after - now > COSTLY_YIELD_NANOS) {
      long lost = Math.max(0, lostNanos - Math.max(0, now - countedTo)) + (after - now);
      boolean crowded = lost > TOLERATED_NANOS;
      lostNanos = crowded ? TOLERATED_NANOS / 2 : lost;
      countedTo = crowded ? after + CROWDED_NANOS : after;
      crowdedAt = crowded ? after : crowdedAt;
    }
  }

  void countYielders(int change) {
    yielders.addAndGet(change);
  }

  int yielders() {
    return yielders.get();
  }
}
