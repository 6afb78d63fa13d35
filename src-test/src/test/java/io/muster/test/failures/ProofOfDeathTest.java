package io.muster.test.failures;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.facade.RankFacade;
import io.muster.runtime.membership.MembershipMessage;
import io.muster.runtime.run.Engine;
import io.muster.test.LocalJob;
import io.muster.test.launch.Commands;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What proof of a death does in the JVM that has it. */
class ProofOfDeathTest {
  @Test
  void aProgramThatWaitsHearsOfAProvenDeath() {
    AtomicReference<Set<Integer>> failed = new AtomicReference<>();
    CyclicBarrier bothRunning = new CyclicBarrier(2);
    try (LocalJob job = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 1)) {
      job.run(
          rank -> {
            bothRunning.await();
            // Each takes the other for dead, and finishes alone.
            job.node(rank.id()).provenDead(1 - rank.id(), "was killed");
            Deaths.awaitDeath(rank.world(), 1 - rank.id());
            if (rank.id() == 0) {
              failed.set(rank.world().failedRanks());
            }
            rank.world().acknowledgeFailures();
          });
    }
    assertThat(failed.get()).containsExactly(1);
  }

  @Test
  void aJvmThatTheOthersGaveUpStopsAndDeclaresNobodyDead() throws Exception {
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    try (LocalJob job = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 1)) {
      job.node(0).onClose(() -> stopped.complete(null));
      job.node(0).provenDead(0, "stopped answering");
      job.node(0).provenDead(1, "was killed");

      stopped.get();
      assertThat(job.node(0).isDead(1)).isFalse();
    }
  }

  @Test
  void aGoodbyeThatIsStillInTheLinkOutweighsProofOfDeath() {
    Map<Integer, Engine> engines = new ConcurrentHashMap<>();
    try (LocalJob job = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 1)) {
      job.run(rank -> engines.put(rank.id(), ((RankFacade) rank).rankRun().engine()));
      Engine leaver = engines.get(1);

      // Nobody in JVM 0 can poll meanwhile.
      engines
          .get(0)
          .driver()
          .locked(
              () -> {
                leaver
                    .driver()
                    .locked(
                        () -> {
                          leaver.sendControl(0, new MembershipMessage.CheckPort(0));
                          leaver.sendControl(0, new MembershipMessage.Goodbye());
                        });
                job.node(0).provenDead(1, "died: its process is gone");
              });

      assertThat(Commands.eventually(() -> job.node(0).isDead(1))).isTrue();
      assertThat(job.job(0).counters().deaths()).isZero();
    }
  }
}
