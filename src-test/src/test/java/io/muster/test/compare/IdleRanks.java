package io.muster.test.compare;

import io.muster.Communicator;
import io.muster.bootstrap.Muster;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * A program that prints its ranks' process ids and does nothing for as many seconds as its argument
 * says. Rank 0 sleeps, and the others wait for it in a barrier.
 */
public final class IdleRanks {
  /** Starts the line of process ids, which are in the order of the ranks. */
  static final String PIDS = "pids ";

  private IdleRanks() {}

  public static void main(String[] args) {
    int seconds = Integer.parseInt(args[0]);
    Muster.run(
        rank -> {
          Communicator world = rank.world();
          List<String> pids = world.allGatherObject(Long.toString(ProcessHandle.current().pid()));
          if (world.rank() == 0) {
            System.out.println(PIDS + String.join(" ", pids));
            TimeUnit.SECONDS.sleep(seconds);
          }
          world.barrier();
        });
  }
}
