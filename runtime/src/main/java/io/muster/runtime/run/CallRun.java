package io.muster.runtime.run;

import io.muster.runtime.event.Result;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Member;
import io.muster.runtime.group.RunId;
import io.muster.runtime.run.RunMessage.OfRun;
import io.muster.runtime.termination.RunFailures;
import io.muster.runtime.termination.RunVerdict;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * This JVM's part in a call. One JVM <em>leads</em> the call: it collects the results, finds the
 * end, and answers the caller. {@link Calls} says which JVM that is.
 *
 * <p>A rank that throws fails the call whatever the others do, so the leader answers as soon as it
 * knows the first cause. A call that is stopped has its ranks revoked and interrupted, and then
 * ends like any other.
 */
final class CallRun extends Run {
  static final String STOPPED = "the call was stopped";

  /**
   * When a rank has thrown only because another failed, the leader waits this long for the other
   * rank's own exception.
   */
  private static final int TICKS_FOR_A_CAUSE = 2;

  private static final Result NO_TASK = Result.refused(STOPPED);

  private final int leader;

  /** The JVMs that may take part. What befalls any other does not concern this call. */
  private final List<Integer> asked;

  private final List<CallRequest.LogEntry> logContext;
  private final long limitNanos;
  private final long openedNanos;
  private final SortedMap<Integer, Result> results = new TreeMap<>();
  private volatile Result task;
  private volatile boolean stopped;
  private boolean answered;
  private int ticksSinceThrow;

  CallRun(Engine engine, RunId id, CallRequest request, int leader, List<Integer> asked) {
    super(engine, id);
    this.leader = leader;
    this.asked = asked;
    this.task = request.task();
    this.logContext = request.logContext();
    this.limitNanos = request.limitNanos();
    this.openedNanos = engine.host().nanoTime();
  }

  @Override
  void onStart() {
    if (stopped) {
      stopRanks();
    }
    voter.onStartOfCall(leader);
    detector.onStartOfCall(leader);
  }

  @Override
  void onMessage(int source, OfRun message) {
    if (message instanceof RunMessage.Start start) {
      start(start.world(), start.jvms(), false);
    } else if (message instanceof RunMessage.Conclude conclude) {
      end(conclude.end(), ENDED);
    } else if (!(message instanceof RunMessage.Stop)) {
      super.onMessage(source, message);
    } else if (isStarted() || source == id().origin()) {
      stopHere();
    } else {
      // Another JVM passed this stop on, so the caller is dead. Either the caller's start or the
      // news of its death is still to come.
      markStopped();
    }
  }

  @Override
  void send(int jvm, OfRun message) {
    engine().runs().calls().send(jvm, message);
  }

  /** Stops the work of a started call in every JVM. */
  void stop() {
    if (!stopped) {
      tellOthers(new RunMessage.Stop(id()));
      stopHere();
    }
  }

  void stopHere() {
    if (!isStarted()) {
      end(RunVerdict.End.failed(STOPPED), STOPPED);
    } else if (!stopped) {
      markStopped();
      stopRanks();
    }
  }

  /**
   * Also drops the task's bytes, so that a rank which has yet to read them does not run the task.
   */
  private void markStopped() {
    stopped = true;
    task = NO_TASK;
  }

  private void stopRanks() {
    List.copyOf(rankRuns()).forEach(RankRun::stop);
  }

  private void tellOthers(OfRun message) {
    for (int jvm : liveJvms()) {
      if (jvm != self()) {
        send(jvm, message);
      }
    }
  }

  @Override
  void onJvmDeath(Death death) {
    boolean ofCaller = death.jvm() == id().origin();
    if (ofCaller && !isStarted()) {
      // Others may have started the call, and must not wait for the ranks here.
      asked.forEach(jvm -> send(jvm, new RunMessage.Gone(id())));
      end(RunVerdict.End.failed("its caller died"), "the caller of this run died");
    } else if (asked.contains(death.jvm())) {
      if (ofCaller && stopped) {
        // The caller may have died halfway through telling the others to stop.
        tellOthers(new RunMessage.Stop(id()));
      }
      super.onJvmDeath(death);
    }
  }

  /** What this rank threw may stem from an earlier throw, which must reach the leader first. */
  @Override
  void spread(Death death) {
    Death first = RunFailures.firstThrow(outcomes());
    if (first != null && !first.incarnation().equals(death.incarnation()) && !leadsCall()) {
      engine().sendControl(leader, new RunMessage.Died(id(), first));
    }
    super.spread(death);
  }

  @Override
  void onRecorded() {
    if (leadsCall() && isStarted() && !answered) {
      RunVerdict.End failure = RunFailures.certain(outcomes(), this::hostOf);
      if (failure != null) {
        failEarly(failure);
      }
    }
  }

  private void failEarly(RunVerdict.End failure) {
    answer(Conclusion.of(failure));
    if (!isCaller()) {
      // The caller forgets a call that has been answered, so no stop will come from there.
      stopHere();
    }
  }

  private void answer(Conclusion conclusion) {
    if (!answered) {
      answered = true;
      engine().runs().calls().answer(this, conclusion);
    }
  }

  @Override
  void collect(RunMessage.Returned returned) {
    if (leadsCall()) {
      results.put(returned.id(), returned.result());
    }
  }

  /** Returns the leader. Once that is dead nobody wants the results, so any live JVM will do. */
  @Override
  List<Integer> recordKeepers() {
    return engine().roster().isGone(leader) ? liveJvms().subList(0, 1) : List.of(leader);
  }

  @Override
  boolean wantsResults(int jvm) {
    return jvm == leader;
  }

  @Override
  public void conclude(RunVerdict.End end, boolean inert) {
    RunMessage.Conclude conclude = new RunMessage.Conclude(id(), end);
    for (int jvm : liveJvms()) {
      if (jvm != self() && inert) {
        engine().runs().calls().sendWithNext(jvm, conclude);
      } else if (jvm != self()) {
        send(jvm, conclude);
      }
    }
    end(end, ENDED);
  }

  @Override
  void tick() {
    if (isStarted() && !stopped) {
      if (hasLostCaller() && engine().host().nanoTime() - openedNanos >= limitNanos) {
        stop();
      } else if (leadsCall()
          && !answered
          && RunFailures.firstThrow(outcomes()) != null
          && ++ticksSinceThrow >= TICKS_FOR_A_CAUSE) {
        failEarly(RunFailures.of(outcomes(), List.of(), this::hostOf));
      }
    }
    super.tick();
  }

  @Override
  Conclusion conclusionOf(RunVerdict.End end) {
    return new Conclusion(end, List.copyOf(results.keySet()), List.copyOf(results.values()), false);
  }

  @Override
  void onEnd(Conclusion conclusion) {
    if (leadsCall()) {
      answer(conclusion);
      engine().runs().calls().onEnd(this);
    }
  }

  /** Returns the ids of the ranks that have neither returned nor died, as far as is known here. */
  List<Integer> unfinishedRanks() {
    List<Integer> ids = new ArrayList<>();
    outcomes()
        .ids()
        .forEach(
            (rank, id) -> {
              if (!outcomes().hasReturned(rank) && outcomes().deathOf(rank) == null) {
                ids.add(id);
              }
            });
    return ids;
  }

  /** Adds the live ranks here that have these ids, or all if there are none. */
  List<Member> addRanks(List<Integer> rankIds) {
    if (rankIds.isEmpty()) {
      return addAllRanks();
    }
    List<Member> members = new ArrayList<>(rankIds.size());
    for (int rankId : rankIds) {
      LocalRank rank = engine().localRanks().withId(rankId);
      if (rank != null) {
        members.add(addRank(rank, false).asMember());
      }
    }
    return members;
  }

  @Override
  public Result task() {
    return task;
  }

  @Override
  public List<CallRequest.LogEntry> logContext() {
    return logContext;
  }

  @Override
  public boolean leadsCall() {
    return leader == self();
  }

  @Override
  boolean isStopped() {
    return stopped;
  }
}
