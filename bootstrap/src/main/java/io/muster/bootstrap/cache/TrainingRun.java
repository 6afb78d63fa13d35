package io.muster.bootstrap.cache;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.Region;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.Window;
import io.muster.actors.membership.ClusterMember;
import io.muster.actors.membership.MemberActor;
import io.muster.actors.membership.Peer;
import io.muster.actors.security.Secret;
import io.muster.actors.system.ActorSystems;
import io.muster.actors.system.ClusterSpec;
import io.muster.bootstrap.Muster;
import io.muster.bootstrap.launched.RankMain;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.cluster.Cluster;

/** A short job that loads the classes that most jobs load, for the {@link ClassArchive}. */
public final class TrainingRun {
  private static final long PAUSE_MILLIS = 50;
  private static final long STEP_SECONDS = 10;

  /** Short, since the cluster's timers follow it. */
  private static final Duration SILENCE = Duration.ofSeconds(2);

  private TrainingRun() {}

  public static void main(String[] args) throws Exception {
    Muster.run(TrainingRun::play);
    if (Integer.getInteger(RankMain.INDEX_PROPERTY, -1) == 0) {
      formCluster();
      System.exit(0);
    }
  }

  /**
   * Loads the classes of Pekko Cluster, which agents and JVMs without a launcher use. Two members
   * form a cluster, and one of them is removed.
   */
  private static void formCluster() throws Exception {
    Secret secret = Secret.random();
    InetAddress loopback = InetAddress.getLoopbackAddress();
    List<ClusterMember> members = new ArrayList<>();
    List<Peer> peers = new ArrayList<>();
    for (int index = 0; index < 2; index++) {
      members.add(ClusterMember.open(new ClusterSpec(index, 2, secret, loopback, SILENCE)));
      peers.add(new Peer(index, loopback.getHostAddress(), members.get(index).port()));
    }
    CountDownLatch removed = new CountDownLatch(1);
    MemberActor.Listener listener =
        new MemberActor.Listener() {
          @Override
          public void onSilence(Set<Integer> silent) {}

          @Override
          public void onRemoved(int member) {
            removed.countDown();
          }

          @Override
          public void onShutOut() {}
        };
    var actors =
        members.stream().map(member -> ActorSystems.local(member.behavior(listener))).toList();
    actors.forEach(actor -> actor.tell(new MemberActor.Add(peers)));
    Cluster joiner = Cluster.get(members.get(1).remoting().get());
    CountDownLatch up = new CountDownLatch(1);
    joiner.registerOnMemberUp(up::countDown);
    boolean unused = up.await(STEP_SECONDS, TimeUnit.SECONDS);
    actors.get(0).tell(new MemberActor.Down(1));
    unused = removed.await(STEP_SECONDS, TimeUnit.SECONDS);
    for (ClusterMember member : members) {
      // Pekko's transport now and then never finishes its shutdown, and only the classes matter.
      member.close().completeOnTimeout(null, STEP_SECONDS, TimeUnit.SECONDS).get();
    }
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
    Event.all(
            world.receiveAsync(Slice.of(new double[8]), Communicator.ANY_SOURCE, 1),
            world.sendAsync(Slice.of(new double[8]), next, 1))
        .await();
    world.allGather(Slice.of(new int[1]), Slice.of(new int[world.size()]));
    world.allToAll(Slice.of(new int[world.size()]), Slice.of(new int[world.size()]));
    world.agree(true);

    world = survive(rank);
    System.out.printf("rank %s of %s: %.1f%n", world.rank(), world.size(), 1.0);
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

    return survivors;
  }
}
