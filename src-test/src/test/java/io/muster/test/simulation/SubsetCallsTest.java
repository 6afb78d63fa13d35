package io.muster.test.simulation;

import static io.muster.test.simulation.InvariantChecker.check;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.Member;
import io.muster.runtime.group.RunId;
import io.muster.runtime.recovery.Vote.Intent;
import io.muster.runtime.run.CallRequest;
import io.muster.runtime.run.LocalRank;
import io.muster.runtime.run.OutgoingCall;
import io.muster.runtime.run.Run.Conclusion;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Calls on some ranks, while ranks throw and crash, JVMs die and close, and callers give up. */
class SubsetCallsTest {
  private static final long MINUTE = 60_000_000_000L;

  @Test
  void aCallOnOneRankIsOneMessageEachWayAndConcernsNoOtherJvm() {
    SimulatedJob job = found(new SplittableRandom(0), new Timing.Lockstep(1000), List.of(1, 2, 1));
    job.program = thread -> talk(thread, thread::finish);
    List<OutgoingCall> call = new ArrayList<>();
    job.jvm(0).act(() -> call.add(begin(job.jvm(0), 0, List.of(2))));
    stepUntil(job, call.get(0).conclusion()::isDone);

    assertThat(call.get(0).conclusion().join().rankIds()).containsExactly(2);
    assertThat(job.jvm(0).engine.transport().sent().messages()).isEqualTo(1);
    assertThat(job.jvm(0).engine.transport().received().messages()).isEqualTo(1);
    assertThat(job.jvm(2).engine.transport().received().messages()).isZero();
  }

  @Test
  void everyCallIsAnsweredRightlyAndLeavesNothingBehind() {
    sweep(600);
  }

  @Test
  @Tag("soak")
  void manyMoreSeedsPass() {
    sweep(30_000);
  }

  private static void sweep(int seeds) {
    Set<String> reached = new TreeSet<>();
    for (int seed = 0; seed < seeds; seed++) {
      Trial trial = new Trial(new SplittableRandom(seed));
      try {
        trial.run();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "seed " + seed + ": " + e + "\n" + String.join("\n", trial.job.journal.story()), e);
      }
      reached.addAll(trial.job.journal.counts().keySet());
    }
    assertThat(reached)
        .contains("answered", "failed", "failed early", "given up", "spared by a fault")
        .contains("JVM killed", "JVM left", "rank crashed", "threw");
  }

  private static SimulatedJob found(SplittableRandom random, Timing timing, List<Integer> ranks) {
    Settings settings =
        Settings.defaults().with(Setting.FRAME_BYTES.key(), "" + SimulatedLink.MAX_FRAME_BYTES);
    SimulatedJob job = new SimulatedJob(random, timing, settings, ranks);
    job.hasRankLocks = true;
    job.found(null);
    return job;
  }

  private static OutgoingCall begin(SimulatedJvm caller, int taskBytes, List<Integer> rankIds) {
    Result task = Result.of(Pieces.of(new byte[taskBytes]));
    return caller
        .engine
        .runs()
        .calls()
        .begin(new CallRequest(task, List.of(), Driver.FOREVER), rankIds);
  }

  private static void stepUntil(SimulatedJob job, BooleanSupplier reached) {
    while (!reached.getAsBoolean()) {
      job.eventQueue.step();
      job.checker.review();
      check(job.eventQueue.now() < MINUTE, () -> "a call does not end");
    }
  }

  /** Sends to the next rank and agrees with all, as far as a death or a stop allows. */
  private static void talk(SimulatedThread thread, Runnable next) {
    Endpoint world = thread.rankRun.world();
    if (world.refusal() != null) {
      next.run();
      return;
    }
    int neighbour = (world.rank() + 1) % world.size();
    if (world.size() > 1 && !world.isFailed(neighbour)) {
      world.protocols.messaging.newSend().start(Span.of(new long[1]), 0, 1, neighbour, 0, 0);
    }
    thread.await(world.recovery.start(Intent.AGREE, 0, true), next, stopped -> next.run());
  }

  /** One job, in which every choice follows from the seed. */
  private static final class Trial {
    private final SplittableRandom random;
    private final SimulatedJob job;
    private final List<Integer> jvmByRank = new ArrayList<>();
    private final Map<RunId, Asked> asked = new HashMap<>();
    private final int[] nextSerial;
    private final List<Asked> all = new ArrayList<>();
    private final Set<Integer> troubledJvms = new HashSet<>();
    private final Map<SimulatedJvm, CompletableFuture<Void>> closing = new HashMap<>();
    private int due;

    private static final class Asked {
      SimulatedJvm caller;
      List<Integer> rankIds;
      boolean talks;
      boolean disturbed;
      OutgoingCall call;
    }

    Trial(SplittableRandom random) {
      this.random = random;
      List<Integer> ranks = random.ints(2 + random.nextInt(4), 1, 3).boxed().toList();
      for (int jvm = 0; jvm < ranks.size(); jvm++) {
        jvmByRank.addAll(Collections.nCopies(ranks.get(jvm), jvm));
      }
      nextSerial = new int[ranks.size()];
      job = found(random, new Timing.Erratic(random), ranks);
      job.program = this::program;
      // This test judges each call by itself.
      job.checker.onDisturbance();
    }

    void run() {
      for (int calls = 1 + random.nextInt(8); calls > 0; calls--) {
        soon(this::call);
      }
      for (int faults = random.nextInt(3); faults > 0; faults--) {
        soon(this::fault);
      }
      stepUntil(
          job,
          () ->
              due == 0
                  && all.stream()
                      .allMatch(each -> !each.caller.isAlive() || each.call.conclusion().isDone()));
      all.stream().filter(each -> each.caller.isAlive()).forEach(this::judge);

      // A JVM drains only once no run is left in it.
      job.alive().forEach(this::close);
      stepUntil(job, job::isOver);
    }

    private void soon(Runnable action) {
      long delay = 0;
      for (int hops = random.nextInt(10); hops > 0; hops--) {
        delay += job.timing.flight(0, 1);
      }
      due++;
      job.eventQueue.after(
          delay,
          () -> {
            due--;
            if (!job.alive().isEmpty()) {
              action.run();
            }
          });
    }

    private void call() {
      Asked next = new Asked();
      next.caller = job.pick(job.alive());
      if (closing.containsKey(next.caller)) {
        return;
      }
      next.rankIds =
          random
              .ints(1 + random.nextInt(3), 0, jvmByRank.size())
              .distinct()
              .sorted()
              .boxed()
              .toList();
      next.talks = random.nextBoolean();
      all.add(next);
      asked.put(new RunId(next.caller.index, nextSerial[next.caller.index]++), next);
      job.journal.note("call", next.caller + " on " + next.rankIds);
      next.caller.act(
          () -> next.call = begin(next.caller, job.pick(List.of(0, 20_000)), next.rankIds));
      // As a caller must, since a failure may come while ranks still run.
      var unused =
          next.call
              .conclusion()
              .thenRun(
                  () -> next.caller.after(job.timing.pause(), () -> stop(next, "failed early")));
      if (random.nextInt(4) == 0) {
        soon(() -> next.caller.act(() -> stop(next, "given up")));
      }
    }

    private void stop(Asked each, String why) {
      if (!each.call.end().isDone()) {
        job.journal.note(why, each.caller + " on " + each.rankIds);
        each.disturbed |= !each.call.conclusion().isDone();
        each.caller.engine.runs().calls().stop(each.call);
      }
    }

    private void program(SimulatedThread thread) {
      Asked own = asked.get(thread.run());
      check(own.rankIds.contains(thread.rankRun.id()), () -> thread + " was not called");
      if (random.nextInt(12) == 0) {
        job.journal.note("threw", thread);
        own.disturbed = true;
        thread.proceed(thread::throwOut);
      } else if (own.talks) {
        List<Integer> world = thread.rankRun.world().group().stream().map(Member::id).toList();
        check(world.equals(own.rankIds), () -> thread + " has the world " + world);
        talk(thread, thread::finish);
      } else {
        thread.proceedAfter(random.nextBoolean() ? job.timing.news() : 0, thread::finish);
      }
    }

    private void fault() {
      SimulatedJvm victim = job.pick(job.alive());
      List<LocalRank> ranks = victim.engine.localRanks().live();
      troubledJvms.add(victim.index);
      switch (random.nextInt(4)) {
        case 0 -> close(victim);
        case 1 -> {
          if (!ranks.isEmpty()) {
            job.journal.note("rank crashed", victim);
            victim.act(() -> victim.engine.crash(job.pick(ranks)));
          }
        }
        default -> job.kill(victim);
      }
    }

    private void close(SimulatedJvm jvm) {
      if (!closing.containsKey(jvm)) {
        jvm.act(() -> closing.put(jvm, jvm.engine.runs().drain("closed")));
        var unused =
            closing.get(jvm).thenRun(() -> jvm.after(job.timing.news(), () -> job.withdraw(jvm)));
      }
    }

    private void judge(Asked each) {
      Conclusion conclusion = each.call.conclusion().join();
      String failure = conclusion.end().failure();
      String name = "the call of " + each.caller + " on " + each.rankIds;
      job.journal.note(failure == null ? "answered" : "failed", name + ": " + failure);
      if (failure != null) {
        check(
            each.disturbed
                || each.rankIds.stream().map(jvmByRank::get).anyMatch(troubledJvms::contains),
            () -> name + " failed, though nothing befell its world");
        return;
      }
      List<Integer> values =
          conclusion.results().stream().map(result -> (int) result.value().toArray()[0]).toList();
      check(
          values.equals(each.rankIds) && conclusion.rankIds().equals(each.rankIds),
          () -> name + " gave " + values);
      if (!troubledJvms.isEmpty()) {
        job.journal.note("spared by a fault", name);
      }
    }
  }
}
