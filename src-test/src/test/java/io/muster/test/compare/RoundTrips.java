package io.muster.test.compare;

import io.muster.Communicator;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import java.util.Arrays;
import java.util.stream.Collectors;

/**
 * A program for two ranks that counts 8-byte round trips in each tenth of a second from its start.
 * Its argument is how many seconds it runs. The twin is {@code round_trips.c}.
 */
public final class RoundTrips {
  /** Starts the line of counts. */
  static final String TRIPS = "trips ";

  private static final long TENTH_NANOS = 100_000_000;
  private static final long STOP = -1;
  private static final int TAG = 0;

  private RoundTrips() {}

  public static void main(String[] args) {
    int tenths = 10 * Integer.parseInt(args[0]);
    Muster.run(
        rank -> {
          if (rank.world().rank() == 0) {
            count(rank.world(), tenths);
          } else if (rank.world().rank() == 1) {
            echo(rank.world());
          }
        });
  }

  private static void count(Communicator world, int tenths) {
    long start = System.nanoTime();
    long[] trips = new long[tenths];
    long[] out = {0};
    long[] in = {STOP};
    Slice outSlice = Slice.of(out);
    Slice inSlice = Slice.of(in);
    for (; ; out[0]++) {
      world.send(outSlice, 1, TAG);
      world.receive(inSlice, 1, TAG);
      if (in[0] != out[0]) {
        throw new IllegalStateException("round trip " + out[0] + " returned " + in[0]);
      }
      long tenth = (System.nanoTime() - start) / TENTH_NANOS;
      if (tenth >= tenths) {
        break;
      }
      trips[(int) tenth]++;
    }
    out[0] = STOP;
    world.send(outSlice, 1, TAG);
    System.out.println(
        Arrays.stream(trips).mapToObj(Long::toString).collect(Collectors.joining(" ", TRIPS, "")));
  }

  private static void echo(Communicator world) {
    long[] value = {0};
    Slice slice = Slice.of(value);
    while (true) {
      world.receive(slice, 0, TAG);
      if (value[0] == STOP) {
        return;
      }
      world.send(slice, 0, TAG);
    }
  }
}
