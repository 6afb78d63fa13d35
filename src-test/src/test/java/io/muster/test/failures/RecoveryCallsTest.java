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
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.test.failures.Deaths.InOneJvmAndTwo;
import io.muster.testkit.MusterTestKit;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

class RecoveryCallsTest {
  @InOneJvmAndTwo
  void agreeGivesAllTheAndOfTheVotesAndTheSameDeadEvenWhenRevoked(int jvms) {
    play(
        jvms,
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

  @InOneJvmAndTwo
  void shrinkKeepsTheOrderAndSurvivesRankZerosDeathInTheMiddleOfIt(int jvms) {
    try (MusterTestKit kit = Deaths.fourRanksIn(jvms)) {
      kit.run(
          rank -> {
            Communicator world = rank.world();
            if (world.rank() == 0) {
              Deaths.awaitStatus(kit.job(0), "ranks 1, 3 .* in shrink");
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

  @InOneJvmAndTwo
  void oneSurvivorOfFourGoesOnAlone(int jvms) {
    play(
        jvms,
        rank -> {
          if (rank.id() != 3) {
            rank.crash();
          }
          Communicator alone = rank.world().shrink();
          assertThat(alone.allGatherObject(rank.id())).containsExactly(3);
        });
  }

  @InOneJvmAndTwo
  void spawnPutsNewcomersLastInAWorldThatEarlierDeathsDoNotFail(int jvms) {
    Queue<List<Integer>> seen = new ConcurrentLinkedQueue<>();
    play(
        jvms,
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

  @InOneJvmAndTwo
  void repairKeepsNumbersAndIdsAndTheReplacementsStayForLaterRuns(int jvms) {
    try (MusterTestKit kit = Deaths.fourRanksIn(jvms)) {
      kit.run(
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
      assertThat(kit.call(Rank::id)).containsExactly(0, 1, 2, 3);
    }
  }

  @InOneJvmAndTwo
  void recoveryGoesOnWithoutAReturnedRankWhichStillServesTasks(int jvms) {
    play(
        jvms,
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

  @InOneJvmAndTwo
  void ranksInDifferentRecoveryCallsAreToldSoAndCanTryAgain(int jvms) {
    play(
        jvms,
        rank -> {
          Communicator world = rank.world();
          assertThatThrownBy(world.rank() == 2 ? world::repair : world::shrink)
              .isInstanceOf(MismatchException.class)
              .hasMessageContainingAll("rank 0 called shrink()", "rank 2 called repair()");
          assertThat(world.shrink().allReduce(1, Op.SUM)).isEqualTo(4);
        });
  }

  @Test
  void shrinkAndSpawnOutliveTheLastJvmAndTwoMoreInMidRecovery() {
    Queue<List<Integer>> worlds = new ConcurrentLinkedQueue<>();
    try (MusterTestKit kit = MusterTestKit.builder().jvms(4).start()) {
      kit.killJvm(3).before(3, "barrier", 2);
      kit.killJvm(1).before(1, "shrink", 1);
      kit.killJvm(0).before(0, "spawn", 1);
      kit.run(
          rank -> {
            Communicator members = rank.world();
            while (true) {
              while (members.size() < 4) {
                members = members.spawn(4 - members.size());
              }
              try {
                members.barrier();
                members.barrier();
                worlds.add(members.allGatherObject(rank.id()));
                return;
              } catch (RankFailedException | RevokedException e) {
                members.revoke();
                members = members.shrink();
              }
            }
          });
    }
    assertThat(worlds).hasSize(4).containsOnly(worlds.element());
    assertThat(worlds.element()).startsWith(2).doesNotHaveDuplicates().doesNotContain(0, 1, 3);
  }
}
