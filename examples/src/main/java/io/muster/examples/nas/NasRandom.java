package io.muster.examples.nas;

/** The generator that defines the NAS problems. It can start anywhere in its sequence. */
final class NasRandom {
  private static final long MULTIPLIER = 1_220_703_125L;
  private static final long MASK = (1L << 46) - 1;

  private long state;

  /** Starts where a generator with this seed stands after so many draws. */
  NasRandom(long seed, long skippedDraws) {
    state = seed;
    long power = MULTIPLIER;
    for (long rest = skippedDraws; rest > 0; rest >>= 1) {
      if ((rest & 1) != 0) {
        state = (state * power) & MASK;
      }
      power = (power * power) & MASK;
    }
  }

  /** Returns the next number between 0 and 1. Overflow is harmless: 2^46 divides 2^64. */
  double next() {
    state = (state * MULTIPLIER) & MASK;
    return state * 0x1p-46;
  }
}
