package io.muster.runtime.run;

import io.muster.runtime.communicator.Communicators;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.termination.JvmState;
import io.muster.runtime.termination.OtherThreads;
import io.muster.runtime.termination.RunVerdict;
import io.muster.runtime.termination.TerminationDetector;
import io.muster.runtime.termination.TerminationMessage;
import io.muster.runtime.termination.TerminationMessage.Announce;
import io.muster.runtime.termination.TerminationMessage.Poll;
import io.muster.runtime.transport.MessageCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One JVM's side of a run's {@link io.muster.runtime.termination.TerminationDetector}. It holds its
 * answer to a poll until nothing of the run is running here, so a busy run costs no traffic.
 */
final class TerminationVoter {
  /** Long enough for stalled collectives to have compared their calls first. */
  private static final long STANDSTILL_NANOS = 1_500_000_000L;

  private final Run run;
  private final Engine engine;
  private final long threadMark;

  /**
   * The round that each JVM has asked for. A dead coordinator's poll can follow its successor's.
   */
  private final Map<Integer, Integer> polls = new TreeMap<>();

  /** Whether the poll that a call's start stands for is open, and no other has come. */
  private boolean firstPollOpen;

  private boolean toldOfWaits;
  private RunVerdict.@Nullable End heldEnd;

  TerminationVoter(Run run) {
    this.run = run;
    this.engine = run.engine();
    this.threadMark = engine.host().threadMark();
  }

  RunVerdict.@Nullable End heldEnd() {
    return heldEnd;
  }

  void onStartOfCall() {
    firstPollOpen = polls.isEmpty();
  }

  /**
   * Tells whether this JVM has nothing to report of a call but its results, and so has answered.
   */
  boolean answersBySilence() {
    if (!firstPollOpen || !run.isIdle() || !run.counts.isZero() || run.outcomes().hasDeaths()) {
      return false;
    }
    for (RankRun rankRun : run.rankRuns()) {
      if (rankRun.hasWorld() && !rankRun.isSilent()) {
        return false;
      }
    }
    firstPollOpen = false;
    return true;
  }

  /** Tells whether the message was for a voter. */
  boolean onMessage(int source, TerminationMessage message) {
    if (message instanceof Poll request) {
      firstPollOpen = false;
      polls.put(source, request.round());
      run.checkQuiet();
    } else if (message instanceof Announce announce) {
      run.addJvms(announce.newcomers());
      hold(announce.verdict());
      run.send(source, new TerminationMessage.Noted(announce.round()));
    } else if (message instanceof TerminationMessage.Proceed) {
      if (heldEnd != null) {
        run.end(heldEnd, Run.ENDED);
      } else {
        waits().forEach(Wait::release);
      }
    } else {
      return false;
    }
    return true;
  }

  private void hold(RunVerdict verdict) {
    if (verdict instanceof RunVerdict.End end) {
      heldEnd = end;
    } else if (verdict instanceof RunVerdict.Deadlock deadlock) {
      for (Wait wait : waits()) {
        if (deadlock.waits().contains(new JvmState.WaitId(engine.jvm(), wait.id))) {
          wait.markDeadlocked(deadlock.report());
        }
      }
    }
  }

  void tick() {
    check();
    if (heldEnd != null || run.hasLostCaller()) {
      // Another JVM may have ended on a dead coordinator's last message. If so, it answers Gone.
      List<Integer> live = run.liveJvms();
      if (live.get(0) == run.self() && heldEnd == null) {
        live.forEach(jvm -> run.send(jvm, new TerminationMessage.Recount()));
      } else {
        run.send(live.get(0), new TerminationMessage.Recount());
      }
    }
  }

  void check() {
    List<Wait> blocked = firstPollOpen || !polls.isEmpty() || toldOfWaits ? standstill() : null;
    if (blocked == null) {
      return;
    }
    if (firstPollOpen) {
      firstPollOpen = false;
      polls.put(run.id().origin(), TerminationDetector.FIRST_ROUND);
    }
    if (!polls.isEmpty()) {
      toldOfWaits = !blocked.isEmpty();
      JvmState state = state(blocked);
      polls.forEach((jvm, round) -> run.send(jvm, new TerminationMessage.Count(round, state)));
      polls.clear();
    } else if (blocked.isEmpty()) {
      toldOfWaits = false;
      run.send(run.liveJvms().get(0), new TerminationMessage.Recount());
    }
  }

  /** Returns the waits that account for all the run's threads here, or null if one can move. */
  private @Nullable List<Wait> standstill() {
    if (run.isLaunching()) {
      return null;
    }
    int busy = 0;
    for (RankRun rankRun : run.rankRuns()) {
      if (rankRun.hasNoticesDue()) {
        return null;
      }
      busy += rankRun.localRank().crashed ? 0 : rankRun.busy();
    }
    if (busy == 0) {
      return List.of();
    }
    if (engine.waits().isEmpty()) {
      return null;
    }
    long now = engine.host().nanoTime();
    List<Wait> blocked = new ArrayList<>();
    for (Wait wait : waits()) {
      if (!wait.timed
          && !wait.isReleased()
          && !wait.awaitable.isSettled()
          && now - wait.sinceNanos >= STANDSTILL_NANOS
          && wait.awaitable.scope() instanceof RankRun target
          && target.run() == run) {
        blocked.add(wait);
      }
    }
    return blocked.size() == busy ? blocked : null;
  }

  private List<Wait> waits() {
    return engine.waits().all().stream()
        .filter(w -> w.owner instanceof RankRun p && p.run() == run)
        .toList();
  }

  private static List<JvmState.LockWait> lockWaits(Communicators communicators) {
    List<JvmState.LockWait> waits = new ArrayList<>();
    for (Endpoint endpoint : communicators.all()) {
      endpoint
          .protocols
          .windows
          .lockWaits()
          .forEach((id, by) -> waits.add(new JvmState.LockWait(id, by)));
    }
    return waits;
  }

  private JvmState state(List<Wait> blocked) {
    MessageCounts counts = run.totalCounts();
    long[] received = counts.received();
    for (int jvm = 0; jvm < received.length; jvm++) {
      int peer = jvm;
      if (received[peer] > 0) {
        engine
            .transport()
            .forEachUnfinished(
                run.counts.firstJvm() + peer,
                header ->
                    received[peer] -=
                        header.endpoint >>> 32 == run.number() && MessageCounts.counts(header)
                            ? 1
                            : 0);
      }
    }
    List<JvmState.LockWait> lockWaits = new ArrayList<>();
    List<Integer> active = new ArrayList<>();
    String mismatch = null;
    for (RankRun rankRun : run.rankRuns()) {
      mismatch = mismatch != null ? mismatch : rankRun.read(Communicators::looseMismatch);
      if (rankRun.state() == RankRun.State.RUNNING) {
        active.add(rankRun.id());
      }
      lockWaits.addAll(rankRun.read(TerminationVoter::lockWaits));
    }
    List<JvmState.Blocked> waits = new ArrayList<>();
    for (Wait wait : blocked) {
      RankRun owner = (RankRun) Objects.requireNonNull(wait.owner);
      waits.add(
          new JvmState.Blocked(
              new JvmState.WaitId(engine.jvm(), wait.id),
              RankReports.of(owner, wait),
              wait.awaitable.describeWait()));
    }
    return new JvmState(
        run.counts.firstJvm(),
        counts.sent(),
        received,
        run.counts.activity(),
        run.liveJvms(),
        run.summary(),
        active,
        waits,
        lockWaits,
        blocked.isEmpty() ? OtherThreads.NONE : engine.host().otherThreads(threadMark),
        mismatch,
        heldEnd);
  }
}
