package io.muster.actors.progress;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * How long a waiting thread keeps its core. It spins briefly, then yields, then sleeps, and learns
 * from its yields whom it shares the core with. Beside its peer, it skips the spinning, since the
 * peer cannot answer meanwhile. Beside a thread that computes, such as the JIT compiler, it skips
 * the yielding, since each yield costs it a whole time slice.
 */
public final class IdleStrategy {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int SPINS = 300;

  /** Waking a sleeper takes about 50 µs, which is little beside a wait this long. */
  private static final long YIELD_NANOS = 2_000_000;

  /** While another thread of the JVM polls, this one is not needed to. */
  private static final long SHARED_YIELD_NANOS = 200_000;

  /** A yield this long gave the core to a thread that computes, for a whole time slice. */
  private static final long COSTLY_YIELD_NANOS = 1_000_000;

  /** Costly yields must outweigh all other time by this much, which a stray heartbeat does not. */
  private static final long TOLERATED_NANOS = 20_000_000;

  private static final long CROWDED_NANOS = 100_000_000;

  /** Longer than a sleeper takes to wake, or two ranks that had slept once would keep sleeping. */
  private static final long CROWDED_SPIN_NANOS = 200_000;

  /** After so many waits, one spins again, to see whether the peer has a core of its own by now. */
  private static final int WAITS_ON_A_SHARED_CORE = 64;

  /** The threads that yield while they watch their ranks' queues. */
  private final AtomicInteger yielders = new AtomicInteger();

  private volatile int spins = SPINS;

  // Hints, which threads may overwrite in any order.
  private volatile long crowdedAt = System.nanoTime() - CROWDED_NANOS;
  private volatile long countedTo = crowdedAt;
  private volatile long lostNanos;
  private int waitsWithoutSpinning;

  /** With more ranks than cores, a spinning rank only keeps the awaited one from running. */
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

  /** Spinning brought nothing and a yield brought news, so the peer needed this very core. */
  void onNewsAfterFirstYield() {
    waitsWithoutSpinning = WAITS_ON_A_SHARED_CORE;
  }

  /** Lets a moment pass, or tells by false that it is time to sleep. */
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

  /** Beside threads that compute, a sleeper gets the core back sooner than one who yields. */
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
