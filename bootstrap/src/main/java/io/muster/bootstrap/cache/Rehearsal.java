package io.muster.bootstrap.cache;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.Region;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.Window;
import io.muster.bootstrap.Muster;
import java.util.List;

/** A short job that loads the classes that most jobs load, for the {@link ClassArchive}. */
public final class Rehearsal {
  /** Long enough for the cluster to form behind the ranks, so that its classes are loaded too. */
  private static final long LINGER_MILLIS = 6000;

  private static final long PAUSE_MILLIS = 50;

  /** Long enough for the cluster to drop a dead member. */
  private static final long AFTERMATH_MILLIS = 600;

  private Rehearsal() {}

  public static void main(String[] args) {
    Muster.run(Rehearsal::play);
  }

  private static void play(Rank rank) throws InterruptedException {
    Communicator world = rank.world();
    int next = (world.rank() + 1) % world.size();
    Slice large = Slice.of(new double[1 << 16]);
    world.sendReceive(large, next, Slice.of(new double[1 << 16]), Communicator.ANY_SOURCE, 0);
    world.broadcast(large, 0);
    world.allReduce(large, Op.SUM);
    world.allReduce(1.0, Op.MAX);
    world.gatherObject(List.of("rank", world.rank()), 0);
    world.submit(next, Rank::id).await();
    try (Barrier<Long> barrier = world.newBarrier(world.size(), 0L, Long::sum);
        Window window = world.newWindow()) {
      List<Region> regions = world.allGatherObject(window.attach(Slice.of(new long[1])));
      window.fetchAndOp(1, regions.get(next), 0, Op.SUM).await();
      barrier.arriveAndAwait(1L);
    }
    world.agree(true);
    Thread.sleep(LINGER_MILLIS);
    world = survive(rank);
    System.out.printf("rank %d of %d: %.1f%n", world.rank(), world.size(), 1.0);
  }

  /** Kills the JVM of the last rank, and recovers. */
  private static Communicator survive(Rank rank) throws InterruptedException {
    Communicator world = rank.world();
    int victim = world.size() - 1;
    try {
      long pid = world.broadcastObject(ProcessHandle.current().pid(), victim);
      if (world.rank() == 0) {
        Thread.sleep(PAUSE_MILLIS);
        ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
      }
      world.allReduce(1L, Op.SUM);
      world.receive(Slice.of(new int[0]), victim, 0);
    } catch (RankFailedException | RevokedException expected) {
      world.revoke();
    }
    Communicator survivors = world.shrink();
    survivors.barrier();
    Thread.sleep(AFTERMATH_MILLIS);
    return survivors;
  }
}
