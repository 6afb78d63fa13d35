package io.muster.test.failures;

import static io.muster.test.launch.Commands.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Rank;
import io.muster.test.LocalJob;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pekko.cluster.Cluster;
import org.junit.jupiter.api.Test;

class ClusterTest {
  @Test
  void aNodeThatIsAMemberOnlyInItsOwnEyesIsTakenIn() {
    Map<Integer, Cluster> clusters = new ConcurrentHashMap<>();
    try (LocalJob job = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 1, 1)) {
      job.run(rank -> clusters.put(rank.id(), Clusters.of(rank)));
      clusters.get(2).join(clusters.get(2).selfAddress());

      assertThat(
              eventually(() -> clusters.values().stream().allMatch(c -> Clusters.hasFormed(c, 3))))
          .isTrue();
      assertThat(job.job(2).call(Rank::id)).containsExactly(0, 1, 2);
    }
  }

  @Test
  void theNodesFormAPekkoClusterWithoutTheirSeedAndItsEventsDeclareDeaths() {
    Map<Integer, Cluster> clusters = new ConcurrentHashMap<>();
    try (LocalJob job = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 1, 1, 1)) {
      job.run(rank -> clusters.put(rank.id(), Clusters.of(rank)));
      job.node(0).close();
      clusters.remove(0);
      assertThat(
              eventually(() -> clusters.values().stream().allMatch(c -> Clusters.hasFormed(c, 3))))
          .isTrue();
      assertThat(job.job(1).call(Rank::id)).containsExactly(1, 2, 3);

      // Muster is told nothing, and node 3 is in good health: only the cluster can bring the news.
      clusters.get(1).down(clusters.get(3).selfAddress());
      assertThat(eventually(() -> job.node(1).isDead(3) && job.node(2).isDead(3))).isTrue();
      assertThat(job.job(2).call(Rank::id)).containsExactly(1, 2);

      // A member that is proven dead leaves the cluster too.
      job.node(1).provenDead(2, "was killed");
      assertThat(eventually(() -> job.node(1).isDead(2) && Clusters.hasFormed(clusters.get(1), 1)))
          .isTrue();
      assertThat(job.job(1).call(Rank::id)).containsExactly(1);
    }
  }
}
