package io.muster.examples.bench;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Task;

/** Tasks and reduction barriers. Their values are checked in every call, by one comparison. */
final class TaskBench {
  private TaskBench() {}

  /** Rank 0 submits a task to rank 1 and awaits its result. */
  static TimedOperation roundTrip(Communicator world) {
    if (world.rank() != 0) {
      return TimedOperation.IDLE;
    }
    int[] calls = {0};
    return TimedOperation.of(
        () -> {
          int value = calls[0]++;
          Buffer.expect(world.submit(1, successor(value)).await(), value + 1);
        });
  }

  private static Task<Integer> successor(int value) {
    return rank -> value + 1;
  }

  /** Every rank arrives at one generation and awaits its sum. */
  static TimedOperation generation(Communicator world) {
    Barrier<Integer> barrier = world.newBarrier(world.size(), 0, Integer::sum);
    return TimedOperation.of(() -> Buffer.expect(barrier.arriveAndAwait(1), world.size()))
        .releasing(barrier::close);
  }
}
