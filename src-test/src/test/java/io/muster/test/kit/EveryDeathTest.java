package io.muster.test.kit;

import static io.muster.test.launch.Commands.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Agreement;
import io.muster.Communicator;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.Task;
import io.muster.examples.cli.Kills;
import io.muster.examples.heat.Heat;
import io.muster.testkit.MusterTestKit;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class EveryDeathTest {

  private enum Bug {
    NONE,
    NO_REVOKE,
    NO_AGREE,
    EARLY_UPDATE
  }

  private static MusterTestKit.Builder threeJvms() {
    return MusterTestKit.builder().jvms(3);
  }

  /** Adds up 1 to 12 in each step, and shrinks after a death. Right only with {@code NONE}. */
  private static Task<Long> total(Bug bug, int steps) {
    return rank -> {
      Communicator world = rank.world();
      long total = 0;
      long tried = 0;
      for (int step = 0; step < steps; ) {
        long sum = -1;
        try {
          tried++;
          sum =
              sumAtRankZero(world) * (bug == Bug.EARLY_UPDATE ? world.allReduce(tried, Op.MAX) : 1);
        } catch (RankFailedException | RevokedException e) {
          if (bug != Bug.NO_REVOKE) {
            world.revoke();
          }
        }
        if (bug == Bug.NO_AGREE ? sum >= 0 : isAgreed(world.agree(sum >= 0))) {
          total += sum;
          step++;
        } else {
          world = world.shrink();
        }
      }
      return total;
    };
  }

  private static boolean isAgreed(Agreement agreement) {
    return agreement.value() && agreement.failedRanks().isEmpty();
  }

  /** Only rank 0 finds out if a share is missing, and the others wait for its answer. */
  private static long sumAtRankZero(Communicator world) {
    long sum = LongStream.rangeClosed(1, 12).filter(i -> i % world.size() == world.rank()).sum();
    if (world.rank() != 0) {
      world.sendObject(sum, 0, 0);
      return world.receiveObject(Long.class, 0, 0).value();
    }
    for (int other = 1; other < world.size(); other++) {
      sum += world.receiveObject(Long.class, other, 0).value();
    }
    for (int other = 1; other < world.size(); other++) {
      world.sendObject(sum, other, 0);
    }
    return sum;
  }

  private static Task<String> heat(int steps) {
    return rank -> {
      ByteArrayOutputStream printed = new ByteArrayOutputStream();
      new Heat(
              12,
              steps,
              2,
              Kills.NONE,
              Optional.empty(),
              new PrintStream(printed, true, StandardCharsets.UTF_8))
          .run(rank);
      return printed
          .toString(StandardCharsets.UTF_8)
          .lines()
          .filter(line -> line.startsWith("checksum"))
          .reduce((earlier, later) -> later)
          .orElse("none");
    };
  }

  @Test
  void aSoundRecoverySurvivesEveryDeath() {
    threeJvms().verifyEveryDeath(total(Bug.NONE, 1));
  }

  @Test
  void theHeatExampleSurvivesASampleOfDeaths() {
    try (MusterTestKit kit = threeJvms().start()) {
      assertThat(kit.call(heat(3)).get(0)).startsWith("checksum");
    }
    PrintStream standard = System.err;
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    System.setErr(new PrintStream(said, true, StandardCharsets.UTF_8));
    try {
      threeJvms().maxDeaths(12).seed(7).verifyEveryDeath(heat(3));
    } finally {
      System.setErr(standard);
    }
    assertThat(said.toString(StandardCharsets.UTF_8))
        .containsPattern("a sample of 12 of the \\d+ points, drawn with seed 7");
  }

  @Test
  @Tag("soak")
  void theHeatExampleSurvivesEveryDeath() {
    threeJvms().maxDeaths(Integer.MAX_VALUE).verifyEveryDeath(heat(5));
  }

  @Test
  void aMissingRevokeIsFoundAsAHang() {
    assertThatThrownBy(() -> threeJvms().verifyEveryDeath(total(Bug.NO_REVOKE, 1)))
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll(
            "to replay it: kit.kill(1).before(1, \"sendObject\", 1);", "the job hangs", "deadlock")
        .hasMessageFindingMatch("at .*sumAtRankZero\\(EveryDeathTest.java:\\d+\\)");
  }

  @Test
  void aMissingAgreeIsFound() {
    assertThatThrownBy(() -> threeJvms().verifyEveryDeath(total(Bug.NO_AGREE, 10)))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("the task does not survive the death of rank");
  }

  @Test
  void stateChangedBeforeACollectiveThatFailsIsFoundAndTheStatementReplaysIt() {
    assertThatThrownBy(() -> threeJvms().verifyEveryDeath(total(Bug.EARLY_UPDATE, 2)))
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll(
            "to replay it: kit.kill(0).before(0, \"receiveObject\", 1);",
            "the answer is 390 instead of 234");

    try (MusterTestKit kit = threeJvms().start()) {
      kit.kill(0).before(0, "receiveObject", 1);
      assertThat(kit.call(total(Bug.EARLY_UPDATE, 2))).containsExactly(390L, 390L);
    }
  }

  @Test
  void aPlainScatterAndGatherIsTriedAndTheStatementReplaysItsDeath() {
    assertThatThrownBy(() -> threeJvms().verifyEveryDeath(Rank::id))
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll(
            "rank 0 before its task starts",
            "to replay it: kit.kill(0).before(0, \"task\", 1);",
            "no survivor handled");

    try (MusterTestKit kit = threeJvms().start()) {
      kit.kill(0).before(0, "task", 1);
      assertThatThrownBy(() -> kit.call(Rank::id)).hasCauseInstanceOf(RankFailedException.class);
    }
  }

  @Test
  void aWrongResultOfASurvivorThatIsNotTheFirstIsFound() {
    Task<Long> sound = total(Bug.NONE, 1);
    Task<Long> lastIsWrong =
        rank -> {
          long total = sound.call(rank);
          return rank.id() == 2 && rank.world().failedRanks().contains(0) ? -1 : total;
        };
    assertThatThrownBy(() -> threeJvms().verifyEveryDeath(lastIsWrong))
        .hasMessageContaining("the answer of one survivor is -1 instead of 78");
  }

  @Test
  void aDeathAfterARanksLastCallIsTried() {
    // Once it is disturbed, rank 1 lingers until it hears of the death, and then goes wrong.
    Task<Integer> task =
        rank -> {
          Communicator world = rank.world();
          if (!world.agree(true).failedRanks().isEmpty()) {
            world.shrink();
          } else if (rank.id() == 1 && rank.local(AtomicBoolean.class).getAndSet(true)) {
            return eventually(() -> !world.failedRanks().isEmpty()) ? -1 : 0;
          }
          return 0;
        };
    AtomicBoolean disturbed = new AtomicBoolean();
    MusterTestKit.Builder kits =
        MusterTestKit.builder()
            .jvms(2)
            .configure(each -> each.provide(AtomicBoolean.class, disturbed));
    assertThatThrownBy(() -> kits.verifyEveryDeath(task))
        .hasMessageContainingAll(
            "rank 0 before its task returns",
            "kit.kill(0).after(0, \"task\", 1);",
            "the answer is -1 instead of 0");
  }

  @Test
  void aCheckThatCouldProveNothingIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MusterTestKit.builder().verifyEveryDeath(total(Bug.NONE, 1)));
  }
}
