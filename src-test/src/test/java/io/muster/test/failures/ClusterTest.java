package io.muster.test.failures;

import static io.muster.test.launch.Commands.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Rank;
import io.muster.test.LocalJob;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.MemberStatus;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** JVMs without a launcher, each of which is its own member of the cluster. */
@Tag("slow")
class ClusterTest {
  private static Cluster clusterOf(LocalJob job, int jvm) {
    return Cluster.get(job.node(jvm).clusterMember().remoting().join());
  }

  /** Tells whether the cluster has exactly so many members, all of them up. */
  private static boolean hasFormed(Cluster cluster, int jvms) {
    List<Member> members =
        StreamSupport.stream(cluster.state().getMembers().spliterator(), false).toList();
    return members.size() == jvms
        && members.stream().allMatch(member -> member.status().equals(MemberStatus.up()));
  }

  @Test
  void theNodesFormAPekkoClusterWithoutTheirSeedAndItsEventsDeclareDeaths() {
    try (LocalJob job = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 1, 1, 1)) {
      job.node(0).close();

      assertThat(
              eventually(
                  () -> IntStream.of(1, 2, 3).allMatch(jvm -> hasFormed(clusterOf(job, jvm), 3))))
          .isTrue();
      assertThat(job.job(1).call(Rank::id)).containsExactly(1, 2, 3);

      // Muster is told nothing, and node 3 is in good health: only the cluster can report it.
      clusterOf(job, 1).down(clusterOf(job, 3).selfAddress());
      assertThat(eventually(() -> job.node(1).isDead(3) && job.node(2).isDead(3))).isTrue();
      assertThat(job.job(2).call(Rank::id)).containsExactly(1, 2);

      // A member that is proven dead leaves the cluster too.
      job.node(1).provenDead(2, "was killed");
      assertThat(eventually(() -> job.node(1).isDead(2) && hasFormed(clusterOf(job, 1), 1)))
          .isTrue();
      assertThat(job.job(1).call(Rank::id)).containsExactly(1);
    }
  }
}
