package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.MismatchException;
import io.muster.MusterException;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.test.LocalJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loops with hooks, phases and communicators of their own, through deaths. */
class LoopTest {
  private final Map<Integer, Long> results = new ConcurrentHashMap<>();

  private static void run(Map<String, String> settings, Program program) {
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, settings, null, 4)) {
      job.run(program);
    }
  }

  private static void crashOnce(Rank rank, int victim, boolean due) {
    if (due && rank.id() == victim && !rank.isSpawned()) {
      rank.crash();
    }
  }

  private void assertEveryRankHas(long expected) {
    assertThat(results.values()).hasSize(4).containsOnly(expected);
  }

  @Test
  void untilEndsTheLoopOnlyWhenItHoldsOnEveryRank() {
    run(
        Map.of(),
        rank ->
            results.put(
                rank.id(),
                Resilient.from(world -> 0L)
                    .until(count -> count >= 3 + rank.id())
                    .run(rank, 100, (world, step, count) -> count + 1)));

    assertEveryRankHas(6);
  }

  @Test
  void theHooksRunAgainAfterADeathAndTheirChangesCountOnce() {
    Queue<String> calls = new ConcurrentLinkedQueue<>();
    run(
        Map.of(),
        rank -> {
          long[] end =
              Resilient.from(world -> new long[1])
                  .checkpointEvery(4)
                  .onStart((world, state) -> calls.add(rank.id() + " starts at " + state[0]))
                  .onFinish(
                      (world, state) -> {
                        state[0] *= 10;
                        world.barrier();
                        crashOnce(rank, 2, true);
                        world.barrier();
                      })
                  .run(rank, 6, (world, step, state) -> new long[] {state[0] + 1});
          results.put(rank.id(), end[0]);
        });

    assertEveryRankHas(60);
    assertThat(calls)
        .filteredOn(call -> call.startsWith("2"))
        .containsExactly("2 starts at 0", "2 starts at 4");
  }

  @Test
  void checkpointsByTimeComeAtTheSameStepOnEveryRank() {
    Queue<Long> starts = new ConcurrentLinkedQueue<>();
    run(
        Map.of(),
        rank ->
            results.put(
                rank.id(),
                Resilient.from(world -> 0L)
                    .checkpointEvery(Duration.ofMillis(20))
                    .onStart((world, count) -> starts.add(count))
                    .run(
                        rank,
                        10,
                        (world, step, count) -> {
                          Thread.sleep(step == 4 && rank.id() == 3 ? 25 : 0);
                          crashOnce(rank, 1, step == 5);
                          return count + 1;
                        })));

    assertEveryRankHas(10);
    assertThat(starts).filteredOn(count -> count > 0).containsExactly(5L, 5L, 5L, 5L);
  }

  @Test
  void rowsAndColumnsNeedNoRecoveryCode() {
    for (int victim = 0; victim < 4; victim++) {
      int dying = victim;
      results.clear();
      run(
          Map.of(),
          rank ->
              results.put(
                  rank.id(),
                  Resilient.run(
                      rank,
                      5,
                      20,
                      world -> 0L,
                      (world, step, sum) -> {
                        try (Communicator row = world.split(world.rank() / 2, 0)) {
                          crashOnce(rank, dying, step == 12 && dying % 2 == 0);
                          try (Communicator column = world.split(world.rank() % 2, 0)) {
                            crashOnce(rank, dying, step == 12);
                            return sum + column.allReduce(row.allReduce(1, Op.SUM), Op.SUM);
                          }
                        }
                      })));
      assertEveryRankHas(80);
    }
  }

  /** Three loops from one line, each of which starts from the last one's result. */
  private Program phases(int length, Set<List<Long>> deaths) {
    return rank -> {
      long[] state = new long[length];
      Arrays.fill(state, rank.id());
      for (long phase = 0; phase < 3; phase++) {
        long[] first = state;
        long offset = 10 * phase;
        state =
            Resilient.run(
                rank,
                3,
                8,
                world -> first.clone(),
                (world, step, values) -> {
                  values[0] = 31 * values[0] + values[length - 1];
                  if (deaths.remove(List.of((long) rank.id(), offset + step))) {
                    rank.crash();
                  }
                  values[length - 1] += world.allReduce(values[0], Op.SUM) % 1000;
                  return values;
                });
        if (phase < 2 && deaths.remove(List.of((long) rank.id(), offset + 8))) {
          rank.crash();
        }
      }
      results.put(rank.id(), (long) Arrays.hashCode(state));
    };
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 200_000})
  void seededDeathsInAndBetweenLoopsChangeNoBit(int length, @TempDir Path folder) {
    run(Map.of(), phases(length, ConcurrentHashMap.newKeySet()));
    Map<Integer, Long> expected = new TreeMap<>(results);
    for (int seed = 0; seed < Integer.getInteger("seeds", 4); seed++) {
      Random random = new Random(seed);
      Set<List<Long>> deaths = ConcurrentHashMap.newKeySet();
      for (long first : new long[] {0, 6, 13, 16, 23}) {
        deaths.add(List.of((long) random.nextInt(4), first + random.nextInt(3)));
      }
      results.clear();
      run(
          seed % 2 == 0
              ? Map.of()
              : Map.of(
                  "muster.checkpoint-dir",
                  folder.resolve("seed" + seed).toString(),
                  "muster.loop-result-bytes",
                  seed % 4 == 1 ? "0" : "64MiB"),
          phases(length, deaths));
      assertThat(deaths).as("seed %d", seed).isEmpty();
      assertThat(results).as("seed %d", seed).isEqualTo(expected);
    }
  }

  @Test
  void aResultOverTheBoundFailsOnlyTheRecoveryThatNeedsIt() {
    Map<String, String> tight = Map.of("muster.loop-result-bytes", "1KiB");
    Set<List<Long>> deaths = ConcurrentHashMap.newKeySet();
    run(tight, phases(1000, deaths));
    assertThat(results).hasSize(4);

    deaths.add(List.of(1L, 14L));
    assertThatThrownBy(() -> run(tight, phases(1000, deaths)))
        .hasMessageContainingAll(
            "replacement of rank 1 needs the result of loop 0", "muster.loop-result-bytes");
  }

  @Test
  void aReplacementMayLeaveOutALoopThatHasFinished() {
    run(
        Map.of(),
        rank -> {
          long warm =
              rank.isSpawned()
                  ? -1
                  : Resilient.run(rank, 5, 10, world -> 0L, (world, step, sum) -> sum + 1);
          results.put(
              rank.id(),
              Resilient.run(
                  rank,
                  5,
                  10,
                  world -> warm,
                  (world, step, sum) -> {
                    crashOnce(rank, 1, step == 7);
                    return sum + world.allReduce(100, Op.SUM);
                  }));
        });

    assertEveryRankHas(4010);
  }

  @Test
  void ranksInDifferentLoopsAreRefused() {
    assertThatThrownBy(
            () ->
                run(
                    Map.of(),
                    rank ->
                        Resilient.run(
                            rank,
                            5,
                            rank.id() == 2 ? 20 : 10,
                            world -> 0L,
                            (world, step, sum) -> sum)))
        .hasCauseInstanceOf(MismatchException.class)
        .hasMessageContainingAll("different Resilient loops", "rank 2", "maxSteps=20");
  }

  @Test
  void aReplacementThatCallsAnotherLoopIsRefused() {
    Program strays =
        rank -> {
          if (!rank.isSpawned()) {
            Resilient.run(rank, 5, 10, world -> 0L, (world, step, sum) -> sum);
            Resilient.run(
                rank,
                5,
                10,
                world -> 0L,
                (world, step, sum) -> {
                  crashOnce(rank, 0, step == 7);
                  return sum;
                });
          } else {
            results.put(
                rank.id(), Resilient.run(rank, 5, 10, world -> 0L, (world, step, sum) -> sum));
          }
        };

    assertThatThrownBy(() -> run(Map.of(), strays))
        .hasMessageContaining("different Resilient loops");
    assertThat(results).isEmpty();
  }

  @Test
  void aLastStateThatCannotTravelIsStillReturned() {
    run(
        Map.of(),
        rank -> {
          Object end =
              Resilient.<Object>run(
                  rank, 5, 2, world -> "", (world, step, state) -> Thread.currentThread());
          assertThat(end).isSameAs(Thread.currentThread());
        });
  }

  @Test
  void aLoopThatFailsInATaskLeavesTheProgramsWorldAlone() {
    run(
        Map.of(),
        rank -> {
          Communicator alone = rank.world().split(rank.id(), 0);
          Event<Long> task =
              alone.submit(
                  0,
                  own ->
                      Resilient.run(own, 1, 2, world -> 0L, (world, step, count) -> count / step));
          assertThatThrownBy(task::await).isInstanceOf(MusterException.class);
          results.put(rank.id(), rank.world().allReduce(1L, Op.SUM));
        });

    assertEveryRankHas(4);
  }
}
