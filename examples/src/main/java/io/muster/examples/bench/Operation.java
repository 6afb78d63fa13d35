package io.muster.examples.bench;

/**
 * One rank's side of something to time, with its buffers. All ranks call each method together.
 *
 * @param call the timed part
 * @param repeats how many of the reported operations one call makes
 * @param clear puts the buffers in the state from which one call gives a known result
 * @param check throws unless the buffers hold that result
 * @param release frees what the operation holds
 */
record Operation(Runnable call, int repeats, Runnable clear, Runnable check, Runnable release) {
  /** The side of a rank that takes no part, or only serves. */
  static final Operation IDLE = of(() -> {});

  static Operation of(Runnable call) {
    return new Operation(call, 1, () -> {}, () -> {}, () -> {});
  }

  Operation repeating(int times) {
    return new Operation(call, times, clear, check, release);
  }

  Operation checked(Runnable before, Runnable after) {
    return new Operation(call, repeats, before, after, release);
  }

  Operation releasing(Runnable action) {
    return new Operation(call, repeats, clear, check, action);
  }
}
