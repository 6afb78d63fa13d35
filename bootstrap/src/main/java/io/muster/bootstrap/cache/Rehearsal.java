package io.muster.bootstrap.cache;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Op;
import io.muster.Rank;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.bootstrap.Muster;
import java.util.List;

/** A short job that loads the classes that most jobs load, for the {@link ClassArchive}. */
public final class Rehearsal {
  /** Long enough for the cluster to form behind the ranks, so that its classes are loaded too. */
  private static final long LINGER_MILLIS = 4000;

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
    world.shrink().close();
    Thread.sleep(LINGER_MILLIS);
    world.barrier();
    System.out.printf("rank %d of %d: %.1f%n", world.rank(), world.size(), 1.0);
  }
}
