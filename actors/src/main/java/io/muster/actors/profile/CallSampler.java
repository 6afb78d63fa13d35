package io.muster.actors.profile;

import java.util.SplittableRandom;

/**
 * Chooses the calls of one thread for which the profiler looks up the source line. Reading the
 * stack costs as much as many small calls, so quick calls are chosen at random. A call that had one
 * chance in n of being chosen stands for n calls, which keeps the sums unbiased.
 */
final class CallSampler {
  /** A thread's first calls are all looked at, so a short program's figures are exact. */
  static final int FIRST_CALLS = 100;

  /**
   * After the first calls, about one call is chosen in this much time. A call that lasts this long
   * is always chosen.
   */
  static final long NANOS_PER_LOOK = 10_000_000;

  private final SplittableRandom random;
  private int calls;
  private long lastEndNanos;

  /** A moving average of the time from one call to the next. */
  private double periodNanos;

  CallSampler(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Returns how many calls this one stands for, or 0 if it is not chosen. */
  double weigh(long nanos, long endNanos) {
    periodNanos += calls == 0 ? 0 : (endNanos - lastEndNanos - periodNanos) / 16;
    lastEndNanos = endNanos;
    if (calls < FIRST_CALLS) {
      calls++;
      return 1;
    }
    double chance = Math.min(1, Math.max((double) nanos, periodNanos) / NANOS_PER_LOOK);
    return random.nextDouble() < chance ? 1 / chance : 0;
  }
}
