package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.JobFailedException;
import io.muster.MismatchException;
import io.muster.Op;
import io.muster.Program;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.RevokedException;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A loop never gets the state or the result of another, in sweeps that leave cases out. */
class LoopIdentityTest extends Jobs {
  private static final int STEPS = 20;

  private final Set<List<Long>> done = ConcurrentHashMap.newKeySet();
  private final Queue<String> steps = new ConcurrentLinkedQueue<>();
  private final Map<Long, Long> totals = new ConcurrentHashMap<>();
  private volatile Mishap mishap = (rank, k, step) -> {};

  private interface Mishap {
    void at(Rank rank, long k, long step);
  }

  /** How a case's loop gets to know which case it is. */
  enum Style {
    NUMBER,
    RECORD,
    FINAL_FIELD,
    NAME,
    ARRAY;

    boolean tellsCasesApart() {
      return this != ARRAY;
    }
  }

  private record Case(String label, long k) {}

  private final class Solver {
    private final Rank rank;
    private final long k;

    Solver(Rank rank, long k) {
      this.rank = rank;
      this.k = k;
    }

    long step(Communicator world, long step, long sum) {
      return add(rank, world, k, step, sum);
    }
  }

  private long add(Rank rank, Communicator world, long k, long step, long sum) {
    mishap.at(rank, k, step);
    if (world.rank() == 0) {
      steps.add(k + ":" + step);
    }
    return sum + world.allReduce(k, Op.SUM);
  }

  private long solve(Style style, Rank rank, long k) {
    long startNanos = System.nanoTime();
    int own = rank.id();
    Case one = new Case("case", k);
    long[] array = {k};
    Resilient.Step<Long> step =
        switch (style) {
          case NUMBER -> (world, i, sum) -> add(rank, world, k + 0 * (startNanos + own), i, sum);
          case RECORD -> (world, i, sum) -> add(rank, world, one.k(), i, sum);
          case FINAL_FIELD -> new Solver(rank, k)::step;
          case NAME, ARRAY -> (world, i, sum) -> add(rank, world, array[0], i, sum);
        };
    Resilient.Loop<Long> loop = Resilient.from(world -> 0L).checkpointEvery(5);
    return (style == Style.NAME ? loop.name("case " + k) : loop).run(rank, STEPS, step);
  }

  /** Leaves out the cases that a rank has finished. A wrong total ends the job at once. */
  private Program sweep(Style style, long... cases) {
    return rank -> {
      for (long k : cases) {
        if (!done.contains(List.of(k, (long) rank.id()))) {
          mishap.at(rank, k, -1);
          long total = solve(style, rank, k);
          assertThat(total).as("the total of case %d", k).isEqualTo(2 * STEPS * k);
          totals.put(k, total);
          done.add(List.of(k, (long) rank.id()));
        }
      }
    };
  }

  private void crashAt(int victim, long dueCase, long dueStep) {
    mishap =
        (rank, k, step) -> {
          if (k == dueCase && step == dueStep && rank.id() == victim && !rank.isSpawned()) {
            rank.crash();
          }
        };
  }

  /** Ends the job in that case, or with a step of -1 just before it, and clears the way. */
  private void failAt(Program program, long dueCase, long dueStep, String checkpoint) {
    mishap =
        (rank, k, step) -> {
          if (k == dueCase && step == dueStep) {
            cutShortAfter(checkpoint);
          }
        };
    runUntilCutShort(2, program);
    mishap = (rank, k, step) -> {};
    steps.clear();
  }

  @ParameterizedTest
  @EnumSource
  void aReplacementThatSkipsFinishedCasesGetsTheRightOneOrIsRefused(Style style) {
    Random random = new Random(style.ordinal());
    settings.clear();
    for (long step : new long[] {-1, random.nextInt(STEPS)}) {
      done.clear();
      totals.clear();
      crashAt(random.nextInt(2), 2 + random.nextInt(2), step);
      if (style.tellsCasesApart()) {
        run(2, sweep(style, 1, 2, 3));
        assertThat(totals).containsOnlyKeys(1L, 2L, 3L);
        assertThat(said()).isEmpty();
      } else {
        assertThatThrownBy(() -> run(2, sweep(style, 1, 2, 3)))
            .isInstanceOf(JobFailedException.class)
            .hasMessageContainingAll("cannot tell which loop", "Loop.name");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRestartThatSkipsFinishedCasesResumesTheRightOneOrRunsItAgain(Style style) {
    failAt(sweep(style, 1, 2, 3), 2, 12, "loop1-step10");

    run(2, sweep(style, 1, 2, 3));

    assertThat(totals).containsOnlyKeys(1L, 2L, 3L);
    assertThat(steps).startsWith(style.tellsCasesApart() ? "2:10" : "2:0");
    assertThat(said()).contains(style.tellsCasesApart() ? "resuming" : "Loop.name");
  }

  @ParameterizedTest
  @EnumSource
  void aRestartBetweenTwoCasesDoesNotTakeTheFirstForTheSecond(Style style) {
    failAt(sweep(style, 1, 2), 2, -1, "result");

    run(2, sweep(style, 1, 2));

    assertThat(steps).startsWith("2:0").hasSize(STEPS);
  }

  @ParameterizedTest
  @EnumSource(names = {"NUMBER", "RECORD", "FINAL_FIELD", "NAME"})
  void aCaseThatIsTakenOutAfterItFailedLeavesItsStateToNobody(Style style) {
    failAt(sweep(style, 1, 2), 1, 12, "step10");

    run(2, sweep(style, 2));

    assertThat(steps).startsWith("2:0");
  }

  @Test
  void aRestartThatSkipsNothingGetsEachResult() {
    failAt(sweep(Style.NUMBER, 1, 2, 3), 3, 12, "loop2-step10");
    done.clear();

    run(2, sweep(Style.NUMBER, 1, 2, 3));

    assertThat(steps).startsWith("3:10").hasSize(10);
  }

  @Test
  void namedLoopsResumeInAnyOrder() {
    failAt(sweep(Style.NAME, 1, 2), 2, 12, "loop1-step10");
    done.clear();

    run(2, sweep(Style.NAME, 3, 2, 1));

    assertThat(steps).hasSize(STEPS + 10).contains("3:0", "2:10");
    assertThat(said()).contains("resuming loop 'case 2' at step 10");
  }

  @Test
  void aLoopAfterOneThatRanAgainRunsAgainToo() {
    LongFunction<Program> phases =
        rate ->
            rank -> {
              long[] first = new long[1];
              for (long k : new long[] {rate, 7}) {
                first[0] += solve(Style.NUMBER, rank, k);
              }
              totals.put(
                  0L,
                  Resilient.run(
                      rank, 5, STEPS, w -> first[0], (w, step, sum) -> add(rank, w, 9, step, sum)));
            };
    failAt(phases.apply(1), 9, 12, "loop2-step10");

    run(2, phases.apply(2));

    assertThat(totals).containsEntry(0L, 2 * STEPS * (2 + 7 + 9L));
  }

  @Test
  void aLoopThatCapturesItsStartTimeRecoversAndResumes() {
    Program timed =
        rank -> {
          long nanos = System.nanoTime();
          long millis = System.currentTimeMillis();
          Instant now = Instant.now();
          // In a cycle, where other captured values would make it another loop.
          for (int i = 0; i < 1; i++) {
            totals.put(
                1L,
                Resilient.run(
                    rank,
                    5,
                    STEPS,
                    world -> 0 * (nanos + millis + now.getEpochSecond()),
                    (world, step, sum) -> add(rank, world, 1, step, sum)));
          }
        };
    mishap =
        (rank, k, step) -> {
          if (step == 12) {
            cutShortAfter("step10");
          }
        };
    runUntilCutShort(1, timed);
    mishap = (rank, k, step) -> {};
    steps.clear();
    run(1, timed);
    assertThat(steps).startsWith("1:10");

    crashAt(1, 1, 7);
    run(2, timed);
    assertThat(totals).containsEntry(1L, 2L * STEPS);
  }

  @Test
  void loopsThatCannotBeToldApartAreWarnedOfOnce() {
    run(2, sweep(Style.ARRAY, 1, 2, 3));

    assertThat(said()).containsOnlyOnce("Loop.name").contains("LoopIdentityTest.solve");
  }

  @Test
  void aResumedLoopThatThrowsCanBeCalledAgainUnderItsName() {
    failAt(sweep(Style.NAME, 1), 1, 2, "step0");
    mishap =
        (rank, k, step) -> {
          if (step == 17) {
            cutShortAfter("step15");
          }
        };

    run(
        2,
        rank -> {
          assertThatThrownBy(() -> solve(Style.NAME, rank, 1))
              .isInstanceOfAny(IllegalStateException.class, RevokedException.class);
          mishap = (each, k, step) -> {};
          totals.put(1L, solve(Style.NAME, rank, 1));
        });

    assertThat(totals).containsEntry(1L, 2L * STEPS);
    assertThat(said()).contains("resuming loop 'case 1' at step 15");
  }

  @Test
  void twoLoopsCannotHaveOneName() {
    Program twice =
        rank -> {
          solve(Style.NAME, rank, 1);
          solve(Style.NAME, rank, 1);
        };

    assertThatThrownBy(() -> run(2, twice))
        .hasCauseInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("named 'case 1' too");
  }

  /** The case counts as done a moment before its loop is, as when onFinish writes its output. */
  @ParameterizedTest
  @ValueSource(strings = {"in a sweep", "through one method", "on two lines"})
  void aReplacementThatSkipsTheRunningCaseIsRefused(String how) {
    settings.clear();
    crashAt(1, 1, STEPS - 1);
    Program skipping =
        rank -> {
          if (how.equals("in a sweep")) {
            for (long k = rank.isSpawned() ? 2 : 1; k <= 2; k++) {
              totals.put(k, solve(Style.NUMBER, rank, k));
            }
          } else if (!rank.isSpawned()) {
            totals.put(1L, solve(Style.NUMBER, rank, 1));
          } else if (how.equals("through one method")) {
            totals.put(2L, solve(Style.NUMBER, rank, 2));
          } else {
            totals.put(
                2L, Resilient.run(rank, 5, STEPS, w -> 0L, (w, i, sum) -> add(rank, w, 2, i, sum)));
          }
        };

    assertThatThrownBy(() -> run(2, skipping))
        .hasCauseInstanceOf(MismatchException.class)
        .hasMessageContaining("Loop.name");
    assertThat(totals).isEmpty();
  }

  @Test
  void aCaseThatIsTakenOutInItsSecondLoopLeavesItsFirstToNobody() {
    LongFunction<Program> from =
        first ->
            rank -> {
              for (long k = first; k <= 2; k++) {
                totals.put(k, solve(Style.NUMBER, rank, k));
                solve(Style.NUMBER, rank, 10 * k);
              }
            };
    failAt(from.apply(1), 10, 12, "loop1-step10");

    run(2, from.apply(2));

    assertThat(totals).containsEntry(2L, 2L * STEPS * 2);
  }

  @Test
  void aCaseThatIsTakenOutOfTheArgumentsLeavesItsStateToNobody() {
    failAt(sweep(Style.NUMBER, 1, 2), 1, 12, "step10");
    System.setProperty(COMMAND, "Solver 2");
    settings.put("muster.checkpoint-arguments", "any");

    run(2, sweep(Style.NUMBER, 2));

    assertThat(steps).startsWith("2:0");
  }

  @ParameterizedTest
  @EnumSource
  void aCaseWhoseManifestIsDamagedDoesNotGetTheNextOnesState(Style style) throws IOException {
    failAt(sweep(style, 1, 2), 2, 12, "loop1-step10");
    folder.flipABit("loop0-step20-result.manifest");
    done.clear();

    run(2, sweep(style, 1, 2));

    assertThat(steps).startsWith("1:0");
  }

  @Test
  void aCaseThatHasRunTwiceDoesNotSpoilLaterRestarts() {
    // The steps change this array, so it differs when a restart has passed a case without them.
    Program reusing =
        rank -> {
          long[] work = new long[1];
          for (long k : new long[] {1, 2, 3}) {
            mishap.at(rank, k, -1);
            totals.put(
                k,
                Resilient.run(
                    rank, 5, STEPS, w -> 0L, (w, i, sum) -> work[0] = add(rank, w, k, i, sum)));
          }
        };
    failAt(reusing, 3, -1, "loop1-step20-result");
    failAt(reusing, 3, 12, "step10");

    run(2, reusing);

    assertThat(steps).startsWith("3:10");
    assertThat(totals).isEqualTo(Map.of(1L, 2L * STEPS, 2L, 4L * STEPS, 3L, 6L * STEPS));
  }

  @Test
  void aLoneLoopThatHasRunTwiceResumesWhateverItCaptures() {
    AtomicBoolean failsAfter = new AtomicBoolean(true);
    LongFunction<Program> stamped =
        stamp ->
            rank -> {
              Resilient.run(rank, 5, STEPS, w -> 0 * stamp, (w, i, sum) -> add(rank, w, 1, i, sum));
              if (failsAfter.get()) {
                cutShortAfter("result");
              }
            };
    runUntilCutShort(2, stamped.apply(1));
    failsAfter.set(false);
    failAt(stamped.apply(2), 1, 12, "loop1-step10");

    run(2, stamped.apply(3));

    assertThat(steps).startsWith("1:10");
  }
}
