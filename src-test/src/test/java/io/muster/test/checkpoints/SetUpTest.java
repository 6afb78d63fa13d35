package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.DeadlockException;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Resilient;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that read their input on rank 0 and broadcast it. */
class SetUpTest extends Jobs {
  private final AtomicInteger reads = new AtomicInteger();
  private final Map<Integer, Long> results = new ConcurrentHashMap<>();

  private long read() {
    return 6L + reads.incrementAndGet();
  }

  private void solve(Rank rank, long input, int victim) {
    results.put(
        rank.id(),
        Resilient.run(
            rank,
            5,
            10,
            world -> 0L,
            (world, step, sum) -> {
              if (step == 7 && rank.id() == victim && !rank.isSpawned()) {
                rank.crash();
              }
              return sum + world.allReduce(input, Op.SUM);
            }));
  }

  private Program settingUp(int victim) {
    return rank ->
        solve(
            rank,
            Resilient.setUp(
                rank,
                world ->
                    world.<Long>broadcastObject(world.rank() == 0 ? read() : null, 0)
                        + world.rank()),
            victim);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aReplacementGetsTheDeadRanksResult(int victim) {
    run(3, settingUp(victim));

    assertThat(results.values()).hasSize(3).containsOnly(10L * (7 + 8 + 9));
    assertThat(reads).hasValue(1);
    assertThat(said()).isEmpty();
    assertThat(folder.checkpoints()).containsExactly("loop0-step5", "loop0-step10-result");
  }

  @Test
  void aDeathDuringTheSetUpMakesItRunAgain() {
    run(
        3,
        rank -> {
          long input =
              Resilient.setUp(
                  rank,
                  world -> {
                    if (rank.id() == 1 && !rank.isSpawned()) {
                      rank.crash();
                    }
                    return world.allReduce(1L, Op.SUM);
                  });
          solve(rank, input, -1);
        });

    assertThat(results.values()).hasSize(3).containsOnly(90L);
  }

  @Test
  void aResultThatIsNotKeptIsWarnedOfAtOnce() {
    settings.put("muster.loop-result-bytes", "0");

    assertThatThrownBy(() -> run(3, settingUp(1)))
        .hasMessageContainingAll("the result of setUp", "muster.loop-result-bytes");
    assertThat(said()).containsOnlyOnce("cannot replace a rank");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void communicationBeforeALoopIsWarnedOfAndItsFailureNamesOnlyTheUsersCalls(int victim) {
    Program bare =
        rank ->
            solve(rank, rank.world().broadcastObject(rank.id() == 0 ? read() : null, 0), victim);

    assertThatThrownBy(() -> run(3, bare))
        .hasMessageContainingAll("broadcastObject", "Resilient.run", "Resilient.setUp")
        .hasMessageNotContaining("duplicate");
    assertThat(said()).containsOnlyOnce("move it into Resilient.setUp").contains("SetUpTest.solve");
  }

  @Test
  void aDeadlockReportNamesTheLoopAndNotTheCallsThatItMakes() {
    settings.put("muster.deadlock", "strict");
    Program stuck =
        rank -> {
          if (rank.id() == 1) {
            rank.world().receiveObject(String.class, 0, 0);
          }
          solve(rank, 1, -1);
        };

    assertThatThrownBy(() -> run(2, stuck))
        .hasCauseInstanceOf(DeadlockException.class)
        .cause()
        .hasMessageContaining("in Resilient.run")
        .hasMessageNotContaining("duplicate");
  }
}
