package io.muster.test.failures;

import static io.muster.test.failures.Deaths.awaitDeath;
import static io.muster.test.failures.Deaths.kill;
import static io.muster.test.failures.Deaths.play;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Agreement;
import io.muster.Communicator;
import io.muster.MismatchException;
import io.muster.Op;
import io.muster.Rank;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.failures.Deaths.InOneNodeAndTwo;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

class RecoveryCallsTest {
  @InOneNodeAndTwo
  void agreeGivesAllTheAndOfTheVotesAndTheSameDeadEvenWhenRevoked(Link link) {
    play(
        link,
        rank -> {
          Communicator world = rank.world();
          assertThat(world.agree(true)).isEqualTo(new Agreement(true, Set.of()));
          assertThat(world.agree(world.rank() != 2)).isEqualTo(new Agreement(false, Set.of()));
          kill(rank, 0);

          assertThat(world.agree(true)).isEqualTo(new Agreement(true, Set.of(0)));
          world.revoke();
          assertThat(world.agree(world.rank() != 3)).isEqualTo(new Agreement(false, Set.of(0)));
        });
  }

  @InOneNodeAndTwo
  void shrinkKeepsTheOrderAndSurvivesRankZerosDeathInTheMiddleOfIt(Link link) {
    try (LocalJob job = LocalJob.start(link, 2, 2)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            if (world.rank() == 0) {
              Deaths.awaitStatus(job, "ranks 1, 3 .* in shrink");
            }
            if (world.rank() % 2 == 0) {
              rank.crash();
            }
            world.revoke();

            Communicator shrunk = world.shrink();
            assertThat(shrunk.allGatherObject(rank.id())).containsExactly(1, 3);
            assertThat(shrunk.failedRanks()).isEmpty();
            assertThat(shrunk.isRevoked()).isFalse();
            assertThat(rank.world()).isSameAs(world);
          });
    }
  }

  @InOneNodeAndTwo
  void oneSurvivorOfFourGoesOnAlone(Link link) {
    play(
        link,
        rank -> {
          if (rank.id() != 3) {
            rank.crash();
          }
          Communicator alone = rank.world().shrink();
          assertThat(alone.allGatherObject(rank.id())).containsExactly(3);
        });
  }

  @InOneNodeAndTwo
  void spawnPutsNewcomersLastInAWorldThatEarlierDeathsDoNotFail(Link link) {
    Queue<List<Integer>> seen = new ConcurrentLinkedQueue<>();
    play(
        link,
        rank -> {
          Communicator world = rank.world();
          if (!rank.isSpawned()) {
            kill(rank, 1);
            world = world.spawn(2);
          }
          assertThat(world.failedRanks()).isEmpty();
          assertThat(world.allGatherObject(rank.isSpawned()))
              .containsExactly(false, false, false, true, true);
          seen.add(world.allGatherObject(rank.id()));
        });
    assertThat(seen).hasSize(5).containsOnly(seen.element());
    assertThat(seen.element()).startsWith(0, 2, 3).doesNotHaveDuplicates().doesNotContain(1);
  }

  @InOneNodeAndTwo
  void repairKeepsNumbersAndIdsAndTheReplacementsStayForLaterRuns(Link link) {
    try (LocalJob job = LocalJob.start(link, 2, 2)) {
      job.run(
          rank -> {
            if (!rank.isSpawned()) {
              if (rank.id() % 2 == 0) {
                rank.crash();
              }
              rank.world().revoke();
              Communicator repaired = rank.world().repair();
              assertThat(rank.world()).isSameAs(repaired);
            }
            Communicator world = rank.world();
            assertThat(world.rank()).isEqualTo(rank.id());
            assertThat(world.allGatherObject(rank.isSpawned()))
                .containsExactly(true, false, true, false);
          });
      assertThat(job.job(0).call(Rank::id)).containsExactly(0, 1, 2, 3);
    }
  }

  @InOneNodeAndTwo
  void recoveryGoesOnWithoutAReturnedRankWhichStillServesTasks(Link link) {
    play(
        link,
        rank -> {
          Communicator world = rank.world();
          kill(rank, 3);
          if (world.rank() == 0) {
            return;
          }
          awaitDeath(world, 3);

          assertThat(world.agree(true)).isEqualTo(new Agreement(true, Set.of(3)));
          assertThat(world.shrink().allGatherObject(rank.id())).containsExactly(1, 2);
          assertThat(world.submit(0, Rank::id).await()).isZero();
        });
  }

  @InOneNodeAndTwo
  void ranksInDifferentRecoveryCallsAreToldSoAndCanTryAgain(Link link) {
    play(
        link,
        rank -> {
          Communicator world = rank.world();
          assertThatThrownBy(world.rank() == 2 ? world::repair : world::shrink)
              .isInstanceOf(MismatchException.class)
              .hasMessageContainingAll("rank 0 called shrink()", "rank 2 called repair()");
          assertThat(world.shrink().allReduce(1, Op.SUM)).isEqualTo(4);
        });
  }
}
