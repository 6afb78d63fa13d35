package io.muster.test.windows;

import io.muster.Communicator;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.test.LocalJob;

/** A part of what windows promise on every link. Of the five ranks, rank 0 has a node to itself. */
interface OnJob {
  int RANKS = 5;

  LocalJob job();

  /** Gives every rank a new window, and closes it after a barrier. */
  default void withWindow(Body body) {
    job()
        .run(
            rank -> {
              try (Window window = rank.world().newWindow()) {
                body.run(rank.world(), window);
                rank.world().barrier();
              }
            });
  }

  /** Attaches rank 0's slice, and gives everyone the region. */
  static Region ofRankZero(Communicator world, Window window, Slice memory) {
    return world.broadcastObject(world.rank() == 0 ? window.attach(memory) : null, 0);
  }

  /** What each rank does. */
  interface Body {
    void run(Communicator world, Window window) throws Exception;
  }
}
