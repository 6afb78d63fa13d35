package io.muster.test.compare;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.bootstrap.Muster;
import java.util.Arrays;

/**
 * A program for an even number of ranks that times the {@link WideRow rows} in its arguments, one
 * after another. Each gets a quarter of a second of use, and its time is then the median of five
 * batches of about 10 ms on the slowest rank. The twin is {@code wide.c}.
 */
public final class Wide {
  /** Starts a line with a row and its microseconds. */
  static final String ROW = "row ";

  private static final long USE_NANOS = 250_000_000;
  private static final long BATCH_NANOS = 10_000_000;
  private static final int BATCHES = 5;

  private Wide() {}

  public static void main(String[] args) {
    Muster.run(
        rank -> {
          Communicator world = rank.world();
          for (String row : args) {
            try (WideCalls calls = new WideCalls(world, WideRow.parse(row))) {
              double micros = time(world, calls.call());
              if (world.rank() == 0) {
                System.out.println(ROW + row + " " + micros);
              }
            }
          }
        });
  }

  private static double time(Communicator world, Runnable call) {
    long count = 1;
    for (long used = 0; used < USE_NANOS; ) {
      long nanos = batch(world, call, count);
      used += nanos;
      count = Math.max(1, Math.min(4 * count, count * BATCH_NANOS / nanos));
    }
    long[] nanos = new long[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
      nanos[i] = batch(world, call, count);
    }
    Arrays.sort(nanos);
    return nanos[BATCHES / 2] / 1e3 / count;
  }

  private static long batch(Communicator world, Runnable call, long count) {
    long start = System.nanoTime();
    for (long i = 0; i < count; i++) {
      call.run();
    }
    return world.allReduce(System.nanoTime() - start + 1, Op.MAX);
  }
}
