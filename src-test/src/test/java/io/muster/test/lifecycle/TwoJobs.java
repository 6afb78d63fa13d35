package io.muster.test.lifecycle;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Job;
import io.muster.Op;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Sockets;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** What a host does with Muster: one job of two nodes, and one of a single node beside it. */
public final class TwoJobs implements Callable<String> {
  private final Runnable meanwhile;

  private record Sum(long value) {}

  public TwoJobs(Runnable meanwhile) {
    this.meanwhile = meanwhile;
  }

  @Override
  public String call() throws Exception {
    String coordinator = "127.0.0.1:" + Sockets.freePort();
    String secret = UUID.randomUUID().toString();
    FutureTask<Job> joining =
        new FutureTask<>(() -> Muster.builder().join(coordinator, 1, 2).secret(secret).start());
    new Thread(joining).start();
    try (Job first = Muster.builder().ranks(2).join(coordinator, 0, 2).secret(secret).start();
        Job peer = joining.get();
        Job second = Muster.builder().ranks(4).start()) {
      FutureTask<List<Sum>> beside = new FutureTask<>(() -> peer.call(TwoJobs::work));
      new Thread(beside).start();
      List<Sum> ofSecond = second.call(TwoJobs::work);
      List<Sum> ofFirst = beside.get();
      meanwhile.run();
      second.close();
      return List.of(ofFirst, ofSecond, first.call(TwoJobs::work)).stream()
          .map(sums -> sums.get(0).value())
          .toList()
          .toString();
    }
  }

  /** Returns the square of the number of ranks. */
  private static Sum work(Rank rank) {
    Communicator world = rank.world();
    Barrier<Long> barrier = world.newBarrier(world.size(), 0L, Long::sum);
    long size = barrier.arriveAndAwait(world.submit(0, there -> 1L).await());
    return new Sum(world.allReduce(size, Op.SUM));
  }
}
