package io.muster.runtime.run;

import io.muster.runtime.communicator.Communicators;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Failure;
import io.muster.runtime.run.ThreadInspections.Inspection;
import io.muster.runtime.termination.JvmState;
import io.muster.runtime.termination.OtherThreads;
import io.muster.runtime.termination.RunVerdict;
import io.muster.runtime.termination.TerminationDetector;
import io.muster.runtime.termination.TerminationMessage;
import io.muster.runtime.termination.TerminationMessage.Announce;
import io.muster.runtime.termination.TerminationMessage.Poll;
import io.muster.runtime.transport.MessageCounts;
import io.muster.runtime.transport.MessageCounts.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Answers the polls of a run's {@link TerminationDetector} for this JVM, and acts on its verdict.
 * It holds back an answer until no thread of the run can move here, so a busy run costs no traffic.
 * If threads are waiting, it first has {@link ThreadInspections} look for other threads that might
 * wake them. Guarded by the JVM's lock.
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

  /**
   * The message that starts a call also counts as a poll. This says whether that poll is
   * unanswered, and no other has come.
   */
  private boolean firstPollOpen;

  private int firstPoller;
  private boolean toldOfWaits;
  private boolean inspecting;
  private RunVerdict.@Nullable End heldEnd;

  TerminationVoter(Run run) {
    this.run = run;
    this.engine = run.engine();
    this.threadMark = engine.runs().threadMark();
  }

  RunVerdict.@Nullable End heldEnd() {
    return heldEnd;
  }

  void onStartOfCall(int leader) {
    firstPoller = leader;
    firstPollOpen = polls.isEmpty();
  }

  /**
   * Tells whether this JVM's last result can also serve as its answer to the first poll. It can if
   * the call has sent and received nothing here, and no rank has died. The poll is then closed.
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
    check(null);
  }

  /**
   * Answers the open polls if nothing can move. An answer that lists waits needs a fresh inspection
   * of the threads, so without one ({@code seen}) this only asks for it.
   */
  private void check(@Nullable Inspection seen) {
    List<Wait> blocked = firstPollOpen || !polls.isEmpty() || toldOfWaits ? standstill() : null;
    if (blocked == null) {
      return;
    }
    if (firstPollOpen) {
      firstPollOpen = false;
      polls.put(firstPoller, TerminationDetector.FIRST_ROUND);
    }
    if (!polls.isEmpty()) {
      if (blocked.stream().anyMatch(wait -> seen == null || seen.placeOf(wait) == null)) {
        inspect(blocked);
        return;
      }
      toldOfWaits = !blocked.isEmpty();
      JvmState state = state(blocked, blocked.isEmpty() ? null : seen);
      polls.forEach((jvm, round) -> run.send(jvm, new TerminationMessage.Count(round, state)));
      polls.clear();
    } else if (blocked.isEmpty()) {
      toldOfWaits = false;
      run.send(run.liveJvms().get(0), new TerminationMessage.Recount());
    }
  }

  private void inspect(List<Wait> blocked) {
    if (!inspecting) {
      inspecting = true;
      long activity = run.counts.activity();
      engine.runs().inspections.request(threadMark, blocked, seen -> onInspected(seen, activity));
    }
  }

  private void onInspected(Inspection seen, long activityBefore) {
    inspecting = false;
    if (run.isStarted()) {
      check(run.counts.activity() == activityBefore ? seen : null);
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
    if (run.waits.size() < busy) {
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
    return Waits.oldestFirst(run).stream()
        .filter(w -> w.owner instanceof RankRun p && p.run() == run)
        .toList();
  }

  private static List<JvmState.LockWait> lockWaits(Communicators communicators) {
    List<JvmState.LockWait> waits = new ArrayList<>();
    for (Endpoint endpoint : communicators.all()) {
      endpoint.protocols.lockWaits().forEach((id, by) -> waits.add(new JvmState.LockWait(id, by)));
    }
    return waits;
  }

  /** Returns the counts without the messages that have only partly arrived. */
  private Traffic whole(Traffic counted) {
    long[] received = {counted.received()};
    if (received[0] > 0) {
      engine
          .transport()
          .forEachUnfinished(
              counted.jvm(),
              header ->
                  received[0] -=
                      header.endpoint >>> 32 == run.number() && MessageCounts.counts(header)
                          ? 1
                          : 0);
    }
    return new Traffic(counted.jvm(), counted.sent(), received[0]);
  }

  private JvmState state(List<Wait> blocked, @Nullable Inspection seen) {
    List<Traffic> traffic = run.totalCounts().traffic();
    traffic.replaceAll(this::whole);
    List<JvmState.LockWait> lockWaits = new ArrayList<>();
    List<Integer> active = new ArrayList<>();
    Failure loose = null;
    for (RankRun rankRun : run.rankRuns()) {
      loose = loose != null ? loose : rankRun.read(Communicators::looseFailure);
      if (rankRun.state() == RankRun.State.RUNNING) {
        active.add(rankRun.id());
      }
      lockWaits.addAll(rankRun.read(TerminationVoter::lockWaits));
    }
    List<JvmState.Blocked> waits = new ArrayList<>();
    for (Wait wait : blocked) {
      RankRun owner = (RankRun) Objects.requireNonNull(wait.owner);
      Whereabouts place = Objects.requireNonNull(Objects.requireNonNull(seen).placeOf(wait));
      waits.add(
          new JvmState.Blocked(
              new JvmState.WaitId(engine.jvm(), wait.id),
              RankReports.placed(RankReports.of(owner, wait), place),
              wait.awaitable.describeWait()));
    }
    return new JvmState(
        traffic,
        run.counts.activity(),
        run.liveJvms(),
        run.summary(),
        active,
        waits,
        lockWaits,
        seen == null ? OtherThreads.NONE : seen.otherThreads(),
        loose,
        heldEnd);
  }
}
