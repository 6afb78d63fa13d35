package io.muster.test.compare;

import io.muster.Communicator;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import java.util.Arrays;

/**
 * A program whose ranks 0 and 1 exchange a message with every other rank, then time 8-byte round
 * trips while those wait. It prints the median in microseconds.
 */
public final class IdlePeers {
  /** Starts the line of the result. */
  static final String MEDIAN = "median ";

  private static final int TRIPS_PER_SAMPLE = 100;
  private static final int SAMPLES = 3000;

  private IdlePeers() {}

  public static void main(String[] args) {
    Muster.run(
        rank -> {
          Communicator world = rank.world();
          Slice word = Slice.of(new long[1]);
          if (world.rank() > 1) {
            echo(world, word, 0);
            echo(world, word, 1);
          } else {
            for (int peer = 2; peer < world.size(); peer++) {
              roundTrip(world, word, peer);
            }
            time(world, word);
          }
          world.barrier();
        });
  }

  private static void time(Communicator world, Slice word) {
    long[] nanos = new long[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
      long start = System.nanoTime();
      for (int trip = 0; trip < TRIPS_PER_SAMPLE; trip++) {
        if (world.rank() == 0) {
          roundTrip(world, word, 1);
        } else {
          echo(world, word, 0);
        }
      }
      nanos[sample] = System.nanoTime() - start;
    }
    Arrays.sort(nanos);
    if (world.rank() == 0) {
      System.out.println(MEDIAN + nanos[SAMPLES / 2] / 1e3 / TRIPS_PER_SAMPLE);
    }
  }

  private static void roundTrip(Communicator world, Slice word, int peer) {
    world.send(word, peer, 0);
    world.receive(word, peer, 0);
  }

  private static void echo(Communicator world, Slice word, int peer) {
    world.receive(word, peer, 0);
    world.send(word, peer, 0);
  }
}
