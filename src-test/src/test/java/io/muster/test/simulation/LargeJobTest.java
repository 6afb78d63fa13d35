package io.muster.test.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Agreement;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Promise;
import io.muster.runtime.recovery.Vote.Intent;
import io.muster.runtime.run.Run;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Counts steps and messages in large jobs. Every message takes one step, and nothing else takes
 * time. A rank that sent to all would take one step too, so the messages of the busiest JVM are
 * bounded as well.
 */
class LargeJobTest {
  private static final int RANKS_PER_JVM = 8;

  private final List<SimulatedThread> threads = new ArrayList<>();
  private final Map<SimulatedJvm, CompletableFuture<Run.Conclusion>> runs = new HashMap<>();
  private SimulatedJob job;
  private int ranks;
  private int done;

  /** {@code messages} are those that the busiest JVM sent. */
  private record Cost(long steps, long messages) {}

  @ParameterizedTest
  @ValueSource(ints = {64, 1024})
  void aJobsCostsGrowWithTheLogarithmOfItsSize(int size) {
    ranks = size;
    int log = 32 - Integer.numberOfLeadingZeros(size - 1);
    int jvms = size / RANKS_PER_JVM;
    Settings settings =
        Settings.defaults().with(Setting.FRAME_BYTES.key(), "" + SimulatedLink.MAX_FRAME_BYTES);
    job =
        new SimulatedJob(
            new SplittableRandom(0),
            new Timing.Lockstep(1),
            settings,
            Collections.nCopies(jvms, RANKS_PER_JVM));
    job.program = threads::add;
    job.found(null);

    // The first JVM also asks each other one to report when it is quiet.
    assertAtMost(4 * log, jvms + 8, measure("start", this::start, () -> threads.size() == size));
    for (Workloads.Kind kind :
        List.of(Workloads.Kind.BARRIER, Workloads.Kind.ALL_REDUCE, Workloads.Kind.BROADCAST)) {
      assertAtMost(log + 2, RANKS_PER_JVM * (log + 1), exercise(kind));
    }
    // Its fold order is promised, so every arrival goes to the owner: one message from each rank.
    assertAtMost(8 * log, RANKS_PER_JVM * 4 * log, exercise(Workloads.Kind.GENERATIONS));
    agree("agree, while that barrier closes", Set.of());
    assertAtMost(4 * log, RANKS_PER_JVM * 8, agree("agree", Set.of()));

    killTheFirstJvm();
    Set<Integer> dead = IntStream.range(0, RANKS_PER_JVM).boxed().collect(Collectors.toSet());
    assertAtMost(4 * log, RANKS_PER_JVM * 8, agree("agree after a death", dead));
    // One JVM polls all, since it must compare what each pair of them has sent and received.
    assertAtMost(
        12,
        6 * jvms,
        measure(
            "end",
            () -> threads.forEach(thread -> thread.proceed(thread::finish)),
            () -> runs.values().stream().allMatch(CompletableFuture::isDone)));
  }

  /** At 10,000 ranks it needs a heap of 20 GiB, since each holds its own table of all. */
  @Test
  @Tag("soak")
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  @EnabledIfSystemProperty(named = "ranks", matches = ".+")
  void soDoThoseOfAJobOfAnyGivenSize() {
    aJobsCostsGrowWithTheLogarithmOfItsSize(Integer.getInteger("ranks"));
  }

  private void start() {
    for (SimulatedJvm jvm : job.alive()) {
      jvm.act(() -> runs.put(jvm, jvm.engine.runs().run(rank -> {}, true)));
    }
  }

  private void killTheFirstJvm() {
    SimulatedJvm victim = job.jvm(0);
    job.checker.onDisturbance();
    job.kill(victim);
    runs.remove(victim);
    threads.removeIf(thread -> thread.jvm == victim);
    runUntil(() -> threads.stream().allMatch(thread -> thread.rankRun.world().hasFailures()));
  }

  private Cost exercise(Workloads.Kind kind) {
    Workloads.Exercise exercise = new Workloads.Exercise(kind.name(), kind, 1, 5, 1);
    return onEveryRank(
        kind.name(),
        thread ->
            new Scenario(
                    thread, thread.rankRun.world(), exercise, () -> done++, LargeJobTest::rethrow)
                .start());
  }

  private Cost agree(String name, Set<Integer> dead) {
    return onEveryRank(
        name,
        thread -> {
          Endpoint world = thread.rankRun.world();
          Promise<Object> agreed = world.recovery.start(Intent.AGREE, 0, world.rank() != 55);
          thread.await(
              agreed,
              () -> {
                assertThat(agreed.await()).isEqualTo(new Agreement(false, dead));
                done++;
              },
              LargeJobTest::rethrow);
        });
  }

  private Cost onEveryRank(String name, Consumer<SimulatedThread> call) {
    done = 0;
    return measure(
        name,
        () -> threads.forEach(thread -> thread.proceed(() -> call.accept(thread))),
        () -> done == threads.size());
  }

  private Cost measure(String name, Runnable begin, BooleanSupplier over) {
    long start = job.eventQueue.now();
    long[] before = messagesSent();
    begin.run();
    runUntil(over);
    long[] after = messagesSent();
    Cost cost =
        new Cost(
            job.eventQueue.now() - start,
            IntStream.range(0, after.length)
                .mapToLong(i -> after[i] - before[i])
                .max()
                .orElseThrow());
    System.out.printf("%d ranks, %s: %s%n", ranks, name, cost);
    return cost;
  }

  private static void assertAtMost(int steps, int messages, Cost cost) {
    assertThat(cost.steps()).as("steps").isBetween(1L, (long) steps);
    assertThat(cost.messages()).as("messages").isBetween(1L, (long) messages);
  }

  private long[] messagesSent() {
    return job.alive().stream()
        .mapToLong(jvm -> jvm.engine.transport().sent().messages())
        .toArray();
  }

  private void runUntil(BooleanSupplier reached) {
    long limit = job.eventQueue.now() + 1000;
    while (!reached.getAsBoolean()) {
      job.eventQueue.step();
      InvariantChecker.check(job.eventQueue.now() < limit, () -> "not done after 1,000 steps");
    }
  }

  private static void rethrow(RuntimeException failure) {
    throw failure;
  }
}
