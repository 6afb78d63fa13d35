package io.muster.runtime.run;

import io.muster.runtime.census.Tally;
import io.muster.runtime.census.Verdict;
import io.muster.runtime.run.RunSignal.Announce;
import io.muster.runtime.run.RunSignal.Poll;
import io.muster.runtime.transport.MessageCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One JVM's side of a run's {@link io.muster.runtime.census.Census}. It holds its answer to a poll
 * until nothing of the run is running here, so a busy run costs no counts.
 */
final class Teller {
  /** Long enough for stalled collectives to have compared their calls first. */
  private static final long STANDSTILL_NANOS = 1_500_000_000L;

  private final Run run;
  private final Engine engine;
  private final long threadMark;

  /**
   * The round that each JVM has asked for. A dead coordinator's poll can follow its successor's.
   */
  private final Map<Integer, Integer> polls = new TreeMap<>();

  private boolean toldOfWaits;
  private Verdict.@Nullable End heldEnd;

  Teller(Run run) {
    this.run = run;
    this.engine = run.engine();
    this.threadMark = engine.host().threadMark();
  }

  Verdict.@Nullable End heldEnd() {
    return heldEnd;
  }

  /** Tells whether the signal was for a teller. */
  boolean onSignal(int source, RunSignal signal) {
    if (signal instanceof Poll request) {
      polls.put(source, request.round());
      run.checkQuiet();
    } else if (signal instanceof Announce announce) {
      hold(announce.verdict());
      run.signal(source, new RunSignal.Noted(run.id(), announce.round()));
    } else if (signal instanceof RunSignal.Proceed) {
      if (heldEnd != null) {
        run.end(heldEnd, "the run has ended");
      } else {
        waits().forEach(Wait::release);
      }
    } else {
      return false;
    }
    return true;
  }

  private void hold(Verdict verdict) {
    if (verdict instanceof Verdict.End end) {
      heldEnd = end;
    } else if (verdict instanceof Verdict.Deadlock deadlock) {
      for (Wait wait : waits()) {
        if (deadlock.waits().contains(new Tally.WaitId(engine.jvm(), wait.id))) {
          wait.doom(deadlock.report());
        }
      }
    }
  }

  void tick() {
    check();
    if (heldEnd != null) {
      // The successor may have ended on a dead coordinator's last word. If so, it answers Gone.
      run.signal(run.liveJvms().get(0), new RunSignal.Recount(run.id()));
    }
  }

  void check() {
    List<Wait> blocked = !polls.isEmpty() || toldOfWaits ? standstill() : null;
    if (blocked == null) {
      return;
    }
    if (!polls.isEmpty()) {
      toldOfWaits = !blocked.isEmpty();
      Tally tally = tally(blocked);
      polls.forEach((jvm, round) -> run.signal(jvm, new RunSignal.Count(run.id(), round, tally)));
      polls.clear();
    } else if (blocked.isEmpty()) {
      toldOfWaits = false;
      run.signal(run.liveJvms().get(0), new RunSignal.Recount(run.id()));
    }
  }

  /** Returns the waits that account for all the run's threads here, or null if one can move. */
  private @Nullable List<Wait> standstill() {
    if (run.isLaunching()) {
      return null;
    }
    int busy = 0;
    for (Participant participant : run.participants()) {
      if (participant.hasNewsDue()) {
        return null;
      }
      busy += participant.resident().crashed ? 0 : participant.busy();
    }
    if (busy == 0) {
      return List.of();
    }
    long now = engine.host().nanoTime();
    List<Wait> blocked = new ArrayList<>();
    for (Wait wait : waits()) {
      if (!wait.timed
          && !wait.isReleased()
          && !wait.awaitable.isSettled()
          && now - wait.sinceNanos >= STANDSTILL_NANOS
          && wait.awaitable.scope() instanceof Participant target
          && target.run() == run) {
        blocked.add(wait);
      }
    }
    return blocked.size() == busy ? blocked : null;
  }

  private List<Wait> waits() {
    return engine.waits().all().stream()
        .filter(w -> w.owner instanceof Participant p && p.run() == run)
        .toList();
  }

  private Tally tally(List<Wait> blocked) {
    long[] received = run.counts.received();
    for (int jvm = 0; jvm < received.length; jvm++) {
      int peer = jvm;
      if (received[peer] > 0) {
        engine
            .transport()
            .forEachUnfinished(
                peer,
                header ->
                    received[peer] -=
                        header.endpoint >>> 32 == run.number() && MessageCounts.counts(header)
                            ? 1
                            : 0);
      }
    }
    List<Tally.LockWait> lockWaits = new ArrayList<>();
    List<Integer> active = new ArrayList<>();
    String mismatch = null;
    for (Participant participant : run.participants()) {
      mismatch = mismatch != null ? mismatch : participant.looseMismatch();
      if (participant.state() == Participant.State.RUNNING) {
        active.add(participant.id());
      }
      participant
          .endpoints()
          .forEach(
              e ->
                  e.windows
                      .lockWaits()
                      .forEach((id, by) -> lockWaits.add(new Tally.LockWait(id, by))));
    }
    List<Tally.Blocked> waits = new ArrayList<>();
    for (Wait wait : blocked) {
      Participant owner = (Participant) Objects.requireNonNull(wait.owner);
      waits.add(
          new Tally.Blocked(
              new Tally.WaitId(engine.jvm(), wait.id),
              Reports.of(owner, wait),
              wait.awaitable.need()));
    }
    return new Tally(
        run.counts.sent(),
        received,
        run.counts.activity(),
        run.liveJvms(),
        run.summary(),
        active,
        waits,
        lockWaits,
        blocked.isEmpty() ? Doubt.NONE : engine.host().doubt(threadMark),
        mismatch,
        heldEnd);
  }
}
