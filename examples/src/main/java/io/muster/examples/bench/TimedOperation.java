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
record TimedOperation(
    Runnable call, int repeats, Runnable clear, Runnable check, Runnable release) {
  /** The side of a rank that takes no part, or only serves. */
  static final TimedOperation IDLE = of(() -> {});

  static TimedOperation of(Runnable call) {
    return new TimedOperation(call, 1, () -> {}, () -> {}, () -> {});
  }

  TimedOperation repeating(int times) {
    return new TimedOperation(call, times, clear, check, release);
  }

  TimedOperation checked(Runnable before, Runnable after) {
    return new TimedOperation(call, repeats, before, after, release);
  }

  TimedOperation releasing(Runnable action) {
    return new TimedOperation(call, repeats, clear, check, action);
  }
}
