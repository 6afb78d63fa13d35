package io.muster.test.hosts;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.bootstrap.rendezvous.Addresses;
import java.util.List;

/** The last rank says where all are, and is killed by SIGKILL; the others go on without it. */
final class KilledRank {
  private KilledRank() {}

  public static void main(String[] args) {
    Muster.run(
        rank -> {
          Communicator world = rank.world();
          int last = world.size() - 1;
          try {
            List<String> hosts = world.allGatherObject(Addresses.hostName());
            if (rank.id() == last) {
              System.out.println("hosts " + hosts + " step " + System.getenv("SLURM_STEP_ID"));
              new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
            }
            world.receive(Slice.of(new int[1]), last, 0);
          } catch (RankFailedException | RevokedException e) {
            world.revoke();
          }
          // A scheduler that ends the survivors needs a moment to do it.
          Thread.sleep(3000);
          System.out.println("survivors " + world.shrink().allReduce(1, Op.SUM));
        });
  }
}
