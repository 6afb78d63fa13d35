package io.muster.test.simulation;

import io.muster.Program;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.RunId;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.run.Runs;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** One job from start to end, in which every choice follows from the seed. */
final class Simulation {
  private static final long HEALED_NANOS = TimeUnit.MINUTES.toNanos(2);
  private static final long MAX_STEPS = 2_000_000;
  private static final int STORY_LINES = 40;
  private static final Program SCRIPTED = rank -> {};

  private final long seed;
  private final SimulatedJob job;
  private final FaultInjector injector;
  private final Mode mode;
  private final Set<SimulatedJvm> closing = new HashSet<>();

  /** How many runs and calls each JVM has yet to open or to see the end of. */
  private final Map<SimulatedJvm, Integer> owed = new HashMap<>();

  private final Map<RunId, Talk> talks = new HashMap<>();

  /** Which ranks of a call ask for their world. */
  private enum Talk {
    ALL,
    SOME,
    NONE
  }

  private enum Mode {
    /** One run, after which each JVM exits. Newcomers get JVMs of their own. */
    LAUNCHED,
    /** One run, with newcomers inside surviving JVMs. */
    JOINED,
    /** Runs and calls that overlap, on JVMs that stay. */
    SERVICE
  }

  private Simulation(long seed) {
    this.seed = seed;
    SplittableRandom random = new SplittableRandom(seed);
    int most = 1 + random.nextInt(3);
    List<Integer> ranksByJvm = random.ints(2 + random.nextInt(5), 1, most + 1).boxed().toList();
    Settings settings =
        Settings.defaults()
            .with(
                Setting.FRAME_BYTES.key(),
                "" + (SimulatedLink.MAX_FRAME_BYTES >> random.nextInt(3)))
            .with(Setting.BUFFER_BYTES.key(), List.of("0", "2k", "4m").get(random.nextInt(3)))
            .with(Setting.QUEUE_BYTES.key(), List.of("2k", "16m").get(random.nextInt(2)))
            // The default depends on the machine's cores, and a seed must replay anywhere.
            .with(Setting.WORKERS.key(), "" + (1 + random.nextInt(4)));
    job = new SimulatedJob(random, new Timing.Erratic(random), settings, ranksByJvm);
    job.hasRankLocks = true;
    mode = job.pick(List.of(Mode.LAUNCHED, Mode.LAUNCHED, Mode.JOINED, Mode.SERVICE, Mode.SERVICE));
    injector = new FaultInjector(job, this::close);
    Workloads playbook = new Workloads(job);
    job.program = strand -> begin(strand, playbook);
    job.journal.note("job " + mode, "ranks by JVM " + ranksByJvm);
  }

  /** Throws an error that names the seed if any check fails. */
  static EventLog of(long seed) {
    Simulation simulation = new Simulation(seed);
    try {
      simulation.run();
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(simulation.describe(failure), failure);
    }
    return simulation.job.journal;
  }

  private String describe(Throwable failure) {
    List<String> story = job.journal.story();
    int shown = System.getProperty("seed") == null ? STORY_LINES : story.size();
    return "seed %d failed (replay it with -Dseed=%d): %s%n%s"
        .formatted(
            seed,
            seed,
            failure instanceof AssertionError ? failure.getMessage() : failure,
            String.join("\n", story.subList(Math.max(0, story.size() - shown), story.size())));
  }

  private void run() {
    job.found(mode == Mode.LAUNCHED ? new SimulatedLauncher(job, this::assign) : null);
    if (mode == Mode.SERVICE) {
      serve();
    } else {
      for (SimulatedJvm jvm : job.alive()) {
        open(jvm, "run", runs -> runs.run(SCRIPTED, true), () -> job.withdraw(jvm));
      }
    }
    while (!job.isOver()) {
      job.eventQueue.step();
      job.checker.review();
      InvariantChecker.check(
          injector.healedForNanos() < HEALED_NANOS && job.eventQueue.steps() < MAX_STEPS,
          this::describeHang);
    }
  }

  private void begin(SimulatedThread strand, Workloads playbook) {
    Talk talk =
        strand.run().origin() == RunId.COLLECTIVE || strand.rankRun.isSpawned()
            ? Talk.ALL
            : talks.computeIfAbsent(strand.run(), call -> job.pick(List.of(Talk.values())));
    if (talk == Talk.ALL || (talk == Talk.SOME && job.random.nextBoolean())) {
      new Script(strand, playbook, injector).start();
      return;
    } else if (talk == Talk.SOME) {
      job.checker.onLeave(strand);
    }
    job.journal.note(talk == Talk.NONE ? "silent call" : "world unused", strand);
    injector.onEdge();
    strand.proceedAfter(job.random.nextInt(4) == 0 ? job.timing.news() : 0, strand::finish);
  }

  private void serve() {
    int runs = job.random.nextInt(3);
    for (SimulatedJvm jvm : job.alive()) {
      runInTurn(jvm, runs);
    }
    for (int calls = runs == 0 ? 2 : job.random.nextInt(3); calls > 0; calls--) {
      open(
          job.pick(job.alive()),
          "call",
          all -> all.call(Result.of(Pieces.EMPTY), Driver.FOREVER).conclusion(),
          () -> {});
    }
    closeWhenIdle();
  }

  private void runInTurn(SimulatedJvm jvm, int runs) {
    if (runs > 0) {
      boolean overlap = job.random.nextInt(4) == 0;
      open(
          jvm,
          "run",
          all -> all.run(SCRIPTED, false),
          () -> runInTurn(jvm, overlap ? 0 : runs - 1));
      runInTurn(jvm, overlap ? runs - 1 : 0);
    }
  }

  /** A JVM leaves only once it has drained, so a run that lingers anywhere shows as a hang. */
  private void closeWhenIdle() {
    if (job.alive().stream().anyMatch(jvm -> owed.getOrDefault(jvm, 0) > 0)) {
      job.eventQueue.after(TimeUnit.SECONDS.toNanos(1), this::closeWhenIdle);
    } else if (job.alive().stream().map(this::drain).toList().stream().allMatch(Future::isDone)) {
      job.alive().forEach(job::withdraw);
    } else {
      job.eventQueue.after(TimeUnit.SECONDS.toNanos(1), this::closeWhenIdle);
    }
  }

  private CompletableFuture<Void> drain(SimulatedJvm jvm) {
    closing.add(jvm);
    return jvm.engine.runs().drain(jvm + " has left the job");
  }

  private void close(SimulatedJvm jvm) {
    if (mode == Mode.SERVICE && !closing.contains(jvm)) {
      job.journal.note("JVM closed", jvm);
      jvm.act(() -> then(jvm, drain(jvm), () -> job.withdraw(jvm)));
    }
  }

  private void assign(SimulatedJvm jvm, Spawner.Assignment assignment) {
    open(jvm, "spawn", runs -> runs.runSpawned(SCRIPTED, assignment), () -> job.withdraw(jvm));
  }

  private void open(
      SimulatedJvm jvm, String what, Function<Runs, CompletableFuture<?>> call, Runnable next) {
    owed.merge(jvm, 1, Integer::sum);
    jvm.after(
        job.random.nextBoolean() ? job.timing.news() : job.timing.pause(),
        () -> {
          if (closing.contains(jvm)) {
            return;
          }
          job.journal.note("opened " + what, jvm);
          injector.onEdge();
          then(
              jvm,
              call.apply(jvm.engine.runs()).thenRun(() -> injector.onEnd(jvm)),
              () -> {
                owed.merge(jvm, -1, Integer::sum);
                next.run();
              });
        });
  }

  private void then(SimulatedJvm jvm, CompletableFuture<?> future, Runnable next) {
    var unused = future.thenRun(() -> jvm.after(job.timing.news(), next));
  }

  private String describeHang() {
    return "the healed job does not finish: %s are left, and %s"
        .formatted(
            job.alive(),
            job.alive().stream()
                .flatMap(jvm -> jvm.strands().stream())
                .filter(strand -> !strand.isOver())
                .map(SimulatedThread::state)
                .toList());
  }
}
