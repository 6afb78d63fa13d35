package io.muster.test.messages;

import io.muster.Communicator;
import io.muster.Slice;
import io.muster.test.LocalJob;
import java.util.Arrays;

/** A part of what every link promises. Rank 0 has a node to itself; ranks 1 and 2 share one. */
interface Contract {
  int EAGER_BYTES = 64 << 10;

  /** The ints of a message that waits for its receive. */
  int LARGE = 50_000;

  LocalJob job();

  /** Ranks 0 and 1 each play their part, and rank 2 stays out. */
  default void between(Part first, Part second) {
    job()
        .run(
            rank -> {
              if (rank.world().rank() < 2) {
                (rank.world().rank() == 0 ? first : second).play(rank.world());
              }
            });
  }

  default void onAll(Part part) {
    job().run(rank -> part.play(rank.world()));
  }

  static Slice ints(int... values) {
    return Slice.of(values);
  }

  static int[] filled(int length, int value) {
    int[] values = new int[length];
    Arrays.fill(values, value);
    return values;
  }

  static int receiveInt(Communicator world, int from, int tag) {
    int[] one = new int[1];
    world.receive(Slice.of(one), from, tag);
    return one[0];
  }

  /** What one rank does. */
  interface Part {
    void play(Communicator world) throws Exception;
  }
}
