package io.muster.actors.driver;

/** How long a waiting thread keeps its core: it spins briefly, then yields, then sleeps. */
public final class Patience {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int SPINS = 200;

  /** Waking a sleeper takes about 50 µs, which is little beside a wait this long. */
  private static final long YIELD_NANOS = 2_000_000;

  /** While another thread of the JVM polls, this one is not needed to. */
  private static final long SHARED_YIELD_NANOS = 200_000;

  private volatile int spins = SPINS;

  /** With more ranks than cores, a spinning rank only keeps the awaited one from running. */
  public void adapt(int ranksOnThisMachine) {
    spins = ranksOnThisMachine > CORES ? 0 : SPINS;
  }

  int spins() {
    return spins;
  }

  long yieldNanos(int pollers) {
    return pollers > 1 ? SHARED_YIELD_NANOS : YIELD_NANOS;
  }

  int maxPollers() {
    return 4 * CORES;
  }
}
