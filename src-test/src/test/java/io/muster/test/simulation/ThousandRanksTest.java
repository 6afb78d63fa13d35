package io.muster.test.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Agreement;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Promise;
import io.muster.runtime.recovery.Vote.Intent;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Counts message steps at 1,024 ranks: every message takes one step, and nothing else takes time. A
 * rank that sent to all would take one step too, so the messages of each JVM are bounded as well.
 */
class ThousandRanksTest {
  private static final int JVMS = 128;
  private static final int RANKS_PER_JVM = 8;
  private static final int RANKS = JVMS * RANKS_PER_JVM;
  private static final int LOG_RANKS = 10;

  private static final List<SimulatedThread> strands = new ArrayList<>();
  private static SimulatedJob job;

  private int done;

  @BeforeAll
  static void startTheRanks() {
    Settings settings =
        Settings.defaults().with(Setting.FRAME_BYTES.key(), "" + SimulatedLink.MAX_FRAME_BYTES);
    job =
        new SimulatedJob(
            new SplittableRandom(0),
            new Timing.Lockstep(1),
            settings,
            Collections.nCopies(JVMS, RANKS_PER_JVM));
    job.program = strands::add;
    job.found(null);
    for (SimulatedJvm jvm : job.alive()) {
      jvm.act(
          () -> {
            var unused = jvm.engine.runs().run(rank -> {}, true);
          });
    }
    runUntil(() -> strands.size() == RANKS);
  }

  @AfterAll
  static void letGoOfTheRanks() {
    strands.clear();
    job = null;
  }

  @Test
  void aBarrierTakesLogarithmicSteps() {
    measure(Workloads.Kind.BARRIER);
  }

  @Test
  void aSmallAllReduceTakesLogarithmicSteps() {
    measure(Workloads.Kind.ALL_REDUCE);
  }

  @Test
  void aSmallBroadcastTakesLogarithmicSteps() {
    measure(Workloads.Kind.BROADCAST);
  }

  @Test
  void agreeingWithoutFailuresTakesFourPassesOfATree() {
    measure(
        "AGREE",
        4 * LOG_RANKS,
        strand -> {
          Endpoint world = strand.rankRun.world();
          Promise<Object> agreed = world.recovery.start(Intent.AGREE, 0, world.rank() != 777);
          strand.await(
              agreed,
              () -> {
                assertThat(agreed.await()).isEqualTo(new Agreement(false, Set.of()));
                done++;
              },
              ThousandRanksTest::rethrow);
        });
  }

  private void measure(Workloads.Kind kind) {
    Workloads.Exercise exercise = new Workloads.Exercise(kind.name(), kind, 1, 5, 1);
    measure(
        kind.name(),
        LOG_RANKS,
        strand ->
            new Scenario(
                    strand,
                    strand.rankRun.world(),
                    exercise,
                    () -> done++,
                    ThousandRanksTest::rethrow)
                .start());
  }

  private void measure(String name, int maxSteps, Consumer<SimulatedThread> call) {
    long start = job.eventQueue.now();
    long[] before = messagesSent();
    strands.forEach(strand -> strand.proceed(() -> call.accept(strand)));
    runUntil(() -> done == RANKS);
    long steps = job.eventQueue.now() - start;
    long[] after = messagesSent();
    long most = IntStream.range(0, JVMS).mapToLong(i -> after[i] - before[i]).max().orElseThrow();
    System.out.printf("%s: %d steps, at most %d messages from one JVM%n", name, steps, most);
    assertThat(steps).isBetween(1L, (long) maxSteps);
    assertThat(most).isLessThanOrEqualTo(RANKS_PER_JVM * LOG_RANKS);
  }

  private static long[] messagesSent() {
    return job.alive().stream()
        .mapToLong(jvm -> jvm.engine.transport().sent().messages())
        .toArray();
  }

  private static void runUntil(BooleanSupplier reached) {
    long limit = job.eventQueue.now() + RANKS;
    while (!reached.getAsBoolean()) {
      job.eventQueue.step();
      InvariantChecker.check(
          job.eventQueue.now() < limit, () -> "not done after " + RANKS + " steps");
    }
  }

  private static void rethrow(RuntimeException failure) {
    throw failure;
  }
}
