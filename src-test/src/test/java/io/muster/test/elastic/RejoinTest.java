package io.muster.test.elastic;

import static io.muster.test.launch.Commands.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.muster.Job;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import io.muster.runtime.facade.RankFacade;
import io.muster.runtime.membership.MembershipMessage;
import io.muster.runtime.run.Engine;
import io.muster.test.launch.Sockets;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RejoinTest {
  private final String seed = Sockets.freeClusterAddress();
  private final String other = Sockets.freeClusterAddress();

  /** The address is in brackets, as the recipe for Kubernetes writes one of either family. */
  private Muster.Builder replica(String self) {
    return Muster.builder()
        .cluster("[" + self.replace(":", "]:"), List.of(seed))
        .secret(SteadyReplica.SECRET)
        .provide(AtomicReference.class, new AtomicReference<Engine>());
  }

  @SuppressWarnings("unchecked")
  private static Engine engineOf(Job job, AtomicReference<Engine> provided) {
    job.call(
        rank -> {
          rank.local(AtomicReference.class).set(((RankFacade) rank).rankRun().engine());
          return 0;
        });
    return provided.get();
  }

  /** Has the seed's JVM give the other one up, as its resolver would. */
  private static void evictTheOther(Engine seed) {
    seed.driver()
        .locked(
            () -> {
              List<Integer> live = seed.roster().live();
              var verdict = new MembershipMessage.Evicted(live.get(1), "stopped answering");
              live.forEach(jvm -> seed.sendControl(jvm, verdict));
            });
  }

  @Test
  @Tag("slow")
  void aNewcomerThatIsGivenUpWhileItStartsAppliesAgain() {
    AtomicReference<Engine> provided = new AtomicReference<>();
    try (Job first = replica(seed).provide(AtomicReference.class, provided).start()) {
      Engine engine = engineOf(first, provided);
      CompletableFuture<Job> starting = CompletableFuture.supplyAsync(replica(other)::start);
      while (!starting.isDone()
          && engine.driver().lockedGet(() -> engine.roster().live().size()) == 1) {
        Thread.yield();
      }
      evictTheOther(engine);

      try (Job job = starting.join()) {
        assertThat(job.call(Rank::id)).containsExactly(0, 1);
        assertThat(first.counters().deaths()).isOne();
      }
    }
  }

  @Test
  void anEvictedReplicaComesBackWithItsListenersAndCountersAndCanBeClosedWhileItIsOut()
      throws Exception {
    AtomicReference<Engine> engine = new AtomicReference<>();
    BlockingQueue<Integer> sizes = new LinkedBlockingQueue<>();
    Muster.Builder builder = replica(other).provide(String.class, "bean").rejoin();
    try (Job first = replica(seed).provide(AtomicReference.class, engine).start();
        Job job = builder.start()) {
      builder.ranks(5);
      job.onChange(members -> sizes.add(members.size()));
      assertThat(
              job.call(
                  rank -> rank.local(StringBuilder.class, StringBuilder::new).append('x').length()))
          .containsExactly(1, 1);
      assertThat(sizes.take()).isEqualTo(2);

      evictTheOther(engineOf(first, engine));

      assertThat(List.of(sizes.take(), sizes.take())).containsExactly(0, 2);
      assertThat(job.isRunning()).isTrue();
      assertThat(
              job.call(
                  rank ->
                      rank.local(StringBuilder.class, StringBuilder::new).length()
                          + rank.local(String.class, () -> "")))
          .containsExactly("1", "0bean");
      assertThat(job.counters().calls()).isEqualTo(2);
      assertThat(job.members()).hasSize(2);

      evictTheOther(engineOf(first, engine));
      assertThat(sizes.take()).isZero();
      job.close();

      assertThat(job.isRunning()).isFalse();
      assertThatIllegalStateException().isThrownBy(() -> job.call(Rank::id));
      assertThat(job.counters().calls()).isEqualTo(2);
      int port = Integer.parseInt(other.substring(other.indexOf(':') + 1));
      new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
      assertThat(eventually(() -> first.members().size() == 1)).isTrue();
      assertThat(first.call(Rank::id)).containsExactly(0);
    }
  }
}
