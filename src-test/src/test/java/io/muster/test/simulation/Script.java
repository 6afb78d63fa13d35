package io.muster.test.simulation;

import io.muster.Agreement;
import io.muster.DeadlockException;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Promise;
import io.muster.runtime.group.Member;
import io.muster.runtime.recovery.Vote.Intent;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * One rank's program: rounds of exercises, each closed by an agreement and perhaps by a shrink, a
 * spawn or a repair. Whoever sees an exercise fail revokes the communicator and votes no.
 */
final class Script {
  private final SimulatedThread strand;
  private final Workloads playbook;
  private final FaultInjector injector;
  private final SimulatedJob job;
  private final InvariantChecker checker;
  private Endpoint endpoint;
  private int number;

  Script(SimulatedThread strand, Workloads playbook, FaultInjector injector) {
    this.strand = strand;
    this.playbook = playbook;
    this.injector = injector;
    this.job = strand.jvm.job;
    this.checker = job.checker;
    this.endpoint = strand.rankRun.world();
  }

  void start() {
    job.journal.note(strand.rankRun.isSpawned() ? "newcomer started" : "rank started", strand);
    if (!strand.rankRun.isSpawned()) {
      checker.same("the world of " + strand.run(), strand, endpoint.group());
    }
    adopt(endpoint);
  }

  private void adopt(Endpoint next) {
    endpoint = next;
    number = 0;
    InvariantChecker.check(
        next.rank() >= 0, () -> strand + " is not in its own group " + next.group());
    checker.same("the group named " + next.name(), strand, next.group());
    beginRound();
  }

  private void beginRound() {
    Workloads.Round round = playbook.round(strand.run(), endpoint, number++);
    drill(round, round.exercises().iterator());
  }

  private void drill(Workloads.Round round, Iterator<Workloads.Exercise> exercises) {
    if (leaves()) {
      return;
    }
    if (!exercises.hasNext()) {
      agree(round, true);
      return;
    }
    Workloads.Exercise exercise = exercises.next();
    Runnable next =
        () -> {
          job.journal.note("completed " + exercise.kind(), strand);
          drill(round, exercises);
        };
    new Scenario(strand, endpoint, exercise, next, failure -> onFailure(round, exercise, failure))
        .start();
  }

  private void onFailure(
      Workloads.Round round, Workloads.Exercise exercise, RuntimeException cause) {
    job.journal.note(cause.getClass().getSimpleName(), strand + " in " + exercise.name());
    boolean founded =
        cause instanceof RevokedException
            || (cause instanceof RankFailedException death && areDead(death.ranks()))
            || (cause instanceof DeadlockException
                && checker.hasLeaver(strand.run(), endpoint.group()));
    InvariantChecker.check(
        founded, () -> strand + " failed in " + exercise.name() + " with " + cause);
    endpoint.revoke(new RevokedException("revoked"));
    strand.proceed(
        () -> {
          if (!leaves()) {
            agree(round, false);
          }
        });
  }

  private boolean areDead(Set<Integer> ranks) {
    return ranks.stream().noneMatch(r -> checker.isAlive(strand.run(), endpoint.group().get(r)));
  }

  private void agree(Workloads.Round round, boolean vote) {
    String objection = "a no in " + round.name();
    if (!vote) {
      checker.enter(objection);
    }
    recover(
        round,
        Intent.AGREE,
        vote,
        outcome -> {
          Agreement agreement = (Agreement) outcome;
          Set<Integer> failed = new TreeSet<>(agreement.failedRanks());
          checker.same("agree in " + round.name(), strand, agreement.value() + ", dead " + failed);
          InvariantChecker.check(
              agreement.value() ? vote : checker.entered(objection) > 0,
              () -> strand + " got " + agreement.value() + " against the votes of " + round.name());
          InvariantChecker.check(
              areDead(failed), () -> strand + " was told that " + failed + " are dead");
          conclude(round, agreement.value() && failed.isEmpty());
        });
  }

  private void conclude(Workloads.Round round, boolean clean) {
    Intent sequel = clean || round.sequel() != Intent.AGREE ? round.sequel() : round.remedy();
    if (clean && (round.last() || sequel != Intent.AGREE)) {
      InvariantChecker.check(
          endpoint.protocols.messaging.unreceived() == 0,
          () -> strand + " has a message left over after " + round.name());
    }
    if (round.last()) {
      endpoint.acknowledgeFailures();
      finish();
    } else if (sequel == Intent.AGREE) {
      beginRound();
    } else if (!leaves()) {
      recover(round, sequel, true, next -> onRegrouped(round, sequel, (Endpoint) next));
    }
  }

  private void onRegrouped(Workloads.Round round, Intent intent, Endpoint next) {
    checker.same(intent + " in " + round.name(), strand, next.group());
    List<Integer> before = endpoint.group().stream().map(Member::id).toList();
    List<Integer> after = next.group().stream().map(Member::id).toList();
    List<Integer> kept = after.subList(0, after.size() - newcomers(intent));
    InvariantChecker.check(
        intent == Intent.REPAIR
            ? after.equals(before) && next.rank() == endpoint.rank()
            : kept.equals(before.stream().filter(kept::contains).toList())
                && Set.copyOf(after).size() == after.size(),
        () -> intent + " in " + round.name() + " turned the ids " + before + " into " + after);
    if (job.random.nextInt(8) > 0) {
      endpoint.close();
    }
    adopt(next);
  }

  private static int newcomers(Intent intent) {
    return intent == Intent.SPAWN ? 2 : 0;
  }

  private void recover(Workloads.Round round, Intent intent, boolean vote, Consumer<Object> next) {
    Promise<Object> promise = endpoint.recovery.start(intent, newcomers(intent), vote);
    job.journal.note("called " + intent, strand + " in " + round.name());
    strand.await(
        promise,
        () -> {
          job.journal.note("completed " + intent, strand);
          injector.onStep();
          next.accept(promise.await());
        },
        failure -> {
          throw new AssertionError(
              strand + " failed in " + intent + " of " + round.name() + " with " + failure);
        });
  }

  /** Between any two calls, a program may throw, return, or close and go on to other things. */
  private boolean leaves() {
    injector.onStep();
    if (!injector.tempts()) {
      return false;
    }
    checker.onLeave(strand);
    switch (job.random.nextInt(4)) {
      case 0 -> {
        job.journal.note("threw", strand);
        strand.throwOut();
      }
      case 1 -> {
        job.journal.note("returned early", strand);
        finish();
      }
      default -> {
        job.journal.note("closed early", strand);
        endpoint.close();
        strand.proceedAfter(job.timing.news() * job.pick(List.of(1, 100)), this::finish);
      }
    }
    return true;
  }

  private void finish() {
    job.journal.note("returned", strand);
    strand.finish();
    injector.onEdge();
  }
}
