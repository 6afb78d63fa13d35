package io.muster.test.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.RankFailedException;
import io.muster.Status;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.Death;
import io.muster.runtime.matching.Messaging;
import io.muster.runtime.matching.Receive;
import io.muster.runtime.recovery.Vote.Intent;
import io.muster.runtime.run.Run;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Orders of events that few seeds reach, brought about by one slow link and by late news. */
class RacesTest {
  private static final long MILLI = 1_000_000;

  /**
   * What a dying JVM loses is still random, so races that depend on it run with this many seeds.
   */
  private static final int SEEDS = 12;

  private final Map<SimulatedJvm, CompletableFuture<Run.Conclusion>> runs = new LinkedHashMap<>();
  private SimulatedJob job;
  private int done;

  private record SlowLink(int from, int to) implements Timing {
    @Override
    public long flight(int fromJvm, int toJvm) {
      return fromJvm == from && toJvm == to ? 100 * MILLI : MILLI;
    }

    @Override
    public long pause() {
      return 0;
    }

    @Override
    public long news() {
      return 300 * MILLI;
    }
  }

  @Test
  void aMemberThatClosedStillServesTheRepairedCommunicatorWhenItHearsLast() {
    found(0, new SlowLink(1, 3), 1, 1, 1, 1);
    run(
        strand -> {
          Endpoint world = strand.rankRun.world();
          if (world.rank() == 3) {
            world.close();
            strand.finish();
            return;
          }
          Consumer<Object> onRepaired =
              repaired -> {
                world.close();
                recover(strand, (Endpoint) repaired, Intent.AGREE, agreed -> finish(strand));
              };
          strand.proceedAfter(
              1000 * MILLI, () -> recover(strand, world, Intent.REPAIR, onRepaired));
        });
    assertThat(done).isEqualTo(3);
  }

  @Test
  void aCallEndsEverywhereWhenItsCallerDiesWhileItTellsOfTheEnd() {
    for (int seed = 0; seed < SEEDS; seed++) {
      found(seed, new SlowLink(2, 0), 1, 1, 1);
      call(2, strand -> strand.proceed(strand::finish));
      awaitTheEnd();
      kill(2, 1);

      List<CompletableFuture<Void>> drained =
          job.alive().stream().map(jvm -> jvm.engine.runs().drain("closed")).toList();
      stepUntil(() -> drained.stream().allMatch(CompletableFuture::isDone));
    }
  }

  @Test
  void aDeadCallersCallIsStoppedAtItsDeadlineAndNotBefore() {
    found(0, new SlowLink(-1, -1), 1, 1, 1);
    List<SimulatedThread> survivors = new ArrayList<>();
    call(
        0,
        3000 * MILLI,
        thread -> {
          if (thread.rankRun.id() > 0) {
            survivors.add(thread);
          }
        });
    stepUntil(() -> survivors.size() == 2);
    kill(0, 1);

    stepUntil(() -> survivors.stream().anyMatch(thread -> thread.rankRun.world().isRevoked()));
    assertThat(job.eventQueue.now()).isBetween(3000 * MILLI, 3600 * MILLI);
    stepUntil(() -> survivors.stream().allMatch(thread -> thread.rankRun.world().isRevoked()));
    survivors.forEach(thread -> thread.jvm.act(thread::finish));
    stepUntil(
        () -> survivors.stream().allMatch(thread -> thread.rankRun.run().conclusion().isDone()));
  }

  @Test
  void aCallThatSendsNothingEndsOnItsResults() {
    found(0, new SlowLink(1, 2), 1, 2, 1);
    call(2, SimulatedThread::finish);
    awaitTheEnd();

    assertThat(runs.get(job.jvm(2)).join().results()).hasSize(4);
    // Each other JVM is asked, started and concluded. It answers, and gives each rank's result.
    assertThat(job.alive().stream().map(jvm -> jvm.engine.transport().sent().messages()))
        .containsExactly(2L, 3L, 6L);
  }

  @Test
  void aJvmWithNoLiveRankCostsASilentCallNoFurtherRound() {
    found(0, new SlowLink(-1, -1), 1, 1);
    SimulatedJvm empty = job.jvm(1);
    empty.act(() -> empty.engine.crash(empty.engine.localRanks().live().get(0)));
    call(0, SimulatedThread::finish);
    awaitTheEnd();

    assertThat(runs.get(job.jvm(0)).join().results()).hasSize(1);
    assertThat(job.jvm(0).engine.transport().sent().messages()).isEqualTo(3);
  }

  @Test
  void aCallDoesNotWaitForAJvmThatGaveUpBetweenItsOpeningAndItsStart() {
    found(0, new SlowLink(1, 0), 1, 1);
    SimulatedJvm quitter = job.jvm(1);
    call(0, SimulatedThread::finish);
    stepUntil(() -> quitter.engine.transport().sent().messages() > 0);
    job.checker.onDisturbance();
    quitter.act(() -> quitter.engine.runs().abort("it was shut out"));
    awaitTheEnd();

    assertThat(runs.get(job.jvm(0)).join().end().failure()).contains("had no part in the run");
  }

  @Test
  void aCallWaitsForAMessageToAJvmThatHasReportedSilence() {
    found(0, new SlowLink(1, 2), 1, 1, 1);

    call(
        0,
        strand -> {
          if (strand.rankRun.id() == 1) {
            Span data = Span.of(new long[1]);
            strand.rankRun.world().protocols.messaging.newSend().start(data, 0, 1, 2, 0, 0);
          }
          strand.finish();
        });
    awaitTheEnd();

    assertThat(job.jvm(2).engine.counters().read().unreceivedMessages()).isEqualTo(1);
  }

  @Test
  void aWorldThatOpensLateKnowsOfTheDeathsBeforeIt() {
    found(0, new SlowLink(-1, -1), 1, 1);
    call(
        0,
        strand -> {
          if (strand.rankRun.id() == 1) {
            kill(1, 0);
            return;
          }
          strand.proceedAfter(
              1000 * MILLI,
              () -> {
                assertThat(strand.rankRun.world().acknowledgeFailures()).containsExactly(1);
                finish(strand);
              });
        });
    awaitTheEnd();

    assertThat(done).isEqualTo(1);
    assertThat(runs.get(job.jvm(0)).join().end().failure()).isNull();
  }

  @Test
  void aReceiveFailsWhenItsEnvelopeTrailsTheNewsOfTheSendersCrash() {
    found(0, new SlowLink(0, 0), 2);
    run(
        strand -> {
          Messaging messaging = strand.rankRun.world().protocols.messaging;
          Span data = Span.of(new long[10_000]);
          if (strand.rankRun.id() == 0) {
            strand.proceedAfter(
                1000 * MILLI,
                () -> {
                  messaging.newSend().start(data, 0, data.length(), 1, 0, 0);
                  crash(strand);
                });
            return;
          }
          strand.proceedAfter(
              3000 * MILLI,
              () -> {
                Receive receive = messaging.newReceive();
                receive.start(data, 0, data.length(), 0, 0);
                assertThat(receive.failure()).isInstanceOf(RankFailedException.class);
                finish(strand);
              });
        });
    assertThat(done).isEqualTo(1);
  }

  @Test
  void aMessageBehindOneThatDiedWithItsSenderIsNotReceivedInItsPlace() {
    found(0, new SlowLink(-1, -1), 1, 1);
    run(
        strand -> {
          Messaging messaging = strand.rankRun.world().protocols.messaging;
          Span data = Span.of(new long[10_000]);
          if (strand.rankRun.id() == 0) {
            messaging.newSend().start(data, 0, data.length(), 1, 0, 0);
            messaging.newSend().start(data, 0, 1, 1, 0, 0);
            messaging.newSend().start(data, 0, 1, 1, 1, 0);
            crash(strand);
            return;
          }
          strand.proceedAfter(
              1000 * MILLI,
              () -> {
                assertThatThrownBy(() -> messaging.peek(0, 0))
                    .isInstanceOf(RankFailedException.class);
                assertThat(messaging.peek(0, 1)).isEqualTo(new Status(0, 1, 1));
                finish(strand);
              });
        });
    assertThat(done).isEqualTo(1);
  }

  @Test
  void aRunWaitsForNewcomersWhoseOnlySponsorCrashedDuringTheLaunch() {
    found(0, new SlowLink(-1, -1), 1);
    run(
        strand -> {
          if (strand.rankRun.isSpawned()) {
            finish(strand);
          } else {
            recover(strand, strand.rankRun.world(), Intent.SPAWN, grown -> {});
            crash(strand);
          }
        });
    assertThat(done).isEqualTo(1);
  }

  @Test
  void aJvmWhoseRankReturnedWaitsForTheNewcomersOfADeadJvm() {
    found(0, new SlowLink(-1, -1), 1, 1);
    run(
        strand -> {
          switch (strand.rankRun.id()) {
            case 0 -> strand.finish();
            case 1 -> recover(strand, strand.rankRun.world(), Intent.SPAWN, grown -> kill(1, 0));
            default -> finish(strand);
          }
        });
    assertThat(done).isEqualTo(1);
  }

  @Test
  void aDeadCoordinatorsLatePollDoesNotDisplaceItsSuccessors() {
    for (int seed = 0; seed < SEEDS; seed++) {
      found(seed, new SlowLink(0, 2), 1, 1, 1);
      open(strand -> strand.proceedAfter(2000 * MILLI, strand::finish));
      stepUntil(() -> !job.jvm(1).strands().isEmpty());
      kill(0, 1);
      awaitTheEnd();
      assertThat(runs.get(job.jvm(2)).join().end().failure()).contains("rank 0");
    }
  }

  @Test
  void aRunEndsEverywhereWhenOnlyTheSuccessorGetsTheCoordinatorsLastWord() {
    for (int seed = 0; seed < SEEDS; seed++) {
      found(seed, new SlowLink(0, 1), 1, 1, 1);
      open(SimulatedThread::finish);
      stepUntil(runs.get(job.jvm(0))::isDone);
      kill(0, 2);
      awaitTheEnd();
      assertThat(runs.get(job.jvm(2)).join().end().failure()).isNull();
    }
  }

  @Test
  void aSuccessorThatKnewOfNoNewcomerTellsItTheVerdictToo() {
    for (int seed = 0; seed < SEEDS; seed++) {
      found(seed, new SlowLink(0, 2), 1, 1);
      List<Run> atSuccessor = new ArrayList<>();
      open(
          strand -> {
            switch (strand.rankRun.id()) {
              case 0 ->
                  recover(strand, strand.rankRun.world(), Intent.SPAWN, grown -> strand.finish());
              case 1 -> {
                atSuccessor.add(strand.rankRun.run());
                crash(strand);
              }
              default -> strand.finish();
            }
          });
      stepUntil(() -> atSuccessor.stream().anyMatch(run -> run.heldEnd() != null));
      kill(0, 1);
      awaitTheEnd();
      assertThat(runs.get(job.jvm(2)).join().end().failure()).isNull();
    }
  }

  private void found(long seed, Timing timing, Integer... ranksByJvm) {
    Settings settings =
        Settings.defaults().with(Setting.FRAME_BYTES.key(), "" + SimulatedLink.MAX_FRAME_BYTES);
    job = new SimulatedJob(new SplittableRandom(seed), timing, settings, List.of(ranksByJvm));
    runs.clear();
    job.found(
        new SimulatedLauncher(
            job,
            (jvm, assignment) ->
                runs.put(jvm, jvm.engine.runs().runSpawned(rank -> {}, assignment))));
  }

  private void open(Consumer<SimulatedThread> program) {
    job.program = program;
    for (SimulatedJvm jvm : job.alive()) {
      jvm.act(() -> runs.put(jvm, jvm.engine.runs().run(rank -> {}, true)));
    }
  }

  private void call(int jvm, Consumer<SimulatedThread> program) {
    call(jvm, Driver.FOREVER, program);
  }

  private void call(int jvm, long limitNanos, Consumer<SimulatedThread> program) {
    job.program = program;
    SimulatedJvm caller = job.jvm(jvm);
    caller.act(
        () ->
            runs.put(
                caller,
                caller.engine.runs().call(Result.of(Pieces.EMPTY), limitNanos).conclusion()));
  }

  private void run(Consumer<SimulatedThread> program) {
    open(program);
    awaitTheEnd();
  }

  private void awaitTheEnd() {
    stepUntil(
        () ->
            runs.entrySet().stream().allMatch(e -> !e.getKey().isAlive() || e.getValue().isDone()));
  }

  private void stepUntil(BooleanSupplier reached) {
    while (!reached.getAsBoolean()) {
      job.eventQueue.step();
      job.checker.review();
      InvariantChecker.check(job.eventQueue.now() < 60_000 * MILLI, () -> "the run does not end");
    }
  }

  private void kill(int victim, int firstToHear) {
    job.checker.onDisturbance();
    job.kill(job.jvm(victim));
    SimulatedJvm witness = job.jvm(firstToHear);
    witness.act(() -> witness.engine.markFailed(Death.ofJvm(victim, "was killed"), false));
  }

  private void crash(SimulatedThread strand) {
    job.checker.onDisturbance();
    strand.jvm.engine.crash(strand.rankRun.localRank());
  }

  private void finish(SimulatedThread strand) {
    done++;
    strand.finish();
  }

  private static void recover(
      SimulatedThread strand, Endpoint endpoint, Intent intent, Consumer<Object> next) {
    Promise<Object> promise = endpoint.recovery.start(intent, intent == Intent.SPAWN ? 1 : 0, true);
    strand.await(
        promise,
        () -> next.accept(promise.await()),
        failure -> {
          throw failure;
        });
  }
}
