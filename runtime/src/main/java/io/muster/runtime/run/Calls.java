package io.muster.runtime.run;

import io.muster.runtime.event.Failure;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Member;
import io.muster.runtime.group.RunId;
import io.muster.runtime.run.Run.Conclusion;
import io.muster.runtime.run.RunMessage.OfRun;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.termination.RunVerdict;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.agrona.collections.Int2IntCounterMap;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Begins and stops this JVM's calls, and opens those of other JVMs here. Guarded by the lock.
 *
 * <p><b>A call on one rank of another JVM</b> takes one round trip. The caller sends {@code Ask}.
 * That JVM runs the call by itself, as its leader, and sends one {@code Answer}. The caller has no
 * run, and forgets the call when it stops it, so a frozen JVM does not use up the caller's {@code
 * muster.max-calls}. The other JVM applies that limit to each caller instead.
 *
 * <p><b>Any other call</b> is led by its caller, which has a run even if it has no rank in the
 * world. The caller sends {@code Open} to the JVMs of the ranks, each reserves its ends of the
 * world and names them in {@code Opened}, and {@code Start} then gives the world to all. A JVM that
 * dies or is closing before that is left out of a call on all ranks, and fails a call that names
 * one of its ranks. From its start, a call is a {@link CallRun} in each of these JVMs.
 */
public final class Calls {
  private static final Conclusion STOPPED = Conclusion.of(RunVerdict.End.failed(CallRun.STOPPED));

  private final Engine engine;
  private final Runs runs;
  private final Map<RunId, OutgoingCall> outgoing = new LinkedHashMap<>();
  private final Int2ObjectHashMap<CallOutbox> outboxes = new Int2ObjectHashMap<>();

  /** How many calls on one rank are running here, by the JVM that asked. */
  private final Int2IntCounterMap askedBy = new Int2IntCounterMap(0);

  private long nextSerial;

  Calls(Engine engine, Runs runs) {
    this.engine = engine;
    this.runs = runs;
  }

  /**
   * Begins a call. The caller must stop it at the request's limit; should it die first, the others
   * do.
   *
   * @param rankIds distinct, or none for every live rank
   */
  public OutgoingCall begin(CallRequest request, List<Integer> rankIds) {
    runs.checkRoom(1);
    Map<Integer, List<Integer>> asked = new TreeMap<>();
    if (rankIds.isEmpty()) {
      asked.putAll(engine.roster().serving());
    }
    Integer missing = null;
    for (int rankId : rankIds) {
      int jvm = jvmOf(rankId);
      if (jvm >= 0) {
        asked.computeIfAbsent(jvm, first -> new ArrayList<>()).add(rankId);
      } else if (missing == null) {
        missing = rankId;
      }
    }
    asked.remove(engine.jvm());
    RunId id = new RunId(engine.jvm(), nextSerial++);
    OutgoingCall call = new OutgoingCall(id, rankIds, asked, engine.host().nanoTime());
    outgoing.put(id, call);
    if (missing != null) {
      finish(call, lost(missing));
    } else if (rankIds.size() == 1 && asked.size() == 1) {
      send(call.awaited.get(0), new RunMessage.Ask(id, request, rankIds.get(0)));
    } else {
      open(call, request);
    }
    return call;
  }

  /** Begins a call on each live rank, or throws and begins none. Returns them by rank id. */
  public SortedMap<Integer, OutgoingCall> beginEach(CallRequest request) {
    List<Integer> rankIds = new ArrayList<>(engine.localRanks().ids());
    engine.roster().serving().forEach((jvm, ids) -> rankIds.addAll(isSelf(jvm) ? List.of() : ids));
    runs.checkRoom(rankIds.size());
    SortedMap<Integer, OutgoingCall> calls = new TreeMap<>();
    rankIds.forEach(rankId -> calls.computeIfAbsent(rankId, id -> begin(request, List.of(id))));
    return calls;
  }

  /** Returns the JVM whose rank a world would have for that id, or -1. */
  private int jvmOf(int rankId) {
    int own = engine.localRanks().withId(rankId) == null ? -1 : engine.jvm();
    for (Map.Entry<Integer, List<Integer>> jvm : engine.roster().serving().entrySet()) {
      if (!isSelf(jvm.getKey()) && jvm.getValue().contains(rankId)) {
        return own < 0 ? jvm.getKey() : Math.min(own, jvm.getKey());
      }
    }
    return own;
  }

  private void open(OutgoingCall call, CallRequest request) {
    List<Integer> jvms = new ArrayList<>(call.awaited);
    jvms.add(engine.jvm());
    CallRun run = new CallRun(engine, call.id, request, engine.jvm(), jvms);
    runs.add(run);
    call.run = run;
    call.asked.forEach(
        (jvm, ids) ->
            send(
                jvm,
                new RunMessage.Open(
                    call.id, request, call.rankIds.isEmpty() ? List.of() : ids, jvms)));
    call.jvms.add(engine.jvm());
    call.offered.addAll(run.addRanks(call.rankIds));
    startIfGathered(call, run);
  }

  private void startIfGathered(OutgoingCall call, CallRun run) {
    if (!call.awaited.isEmpty()) {
      return;
    }
    call.offered.removeIf(rank -> engine.roster().isGone(rank.jvm()));
    List<Member> world = Runs.worldOf(call.offered);
    if (world.size() < call.rankIds.size()) {
      List<Integer> missing = new ArrayList<>(call.rankIds);
      missing.removeAll(world.stream().map(Member::id).toList());
      conclude(call, lost(missing.get(0)));
      stop(call);
      return;
    }
    RunMessage.Start start = new RunMessage.Start(call.id, world, call.jvms);
    for (int jvm : call.jvms) {
      if (!isSelf(jvm)) {
        send(jvm, start);
      }
    }
    run.start(world, call.jvms, false);
  }

  /** Stops a call of this JVM's, unless it has ended or been stopped. */
  public void stop(OutgoingCall call) {
    if (!outgoing.containsKey(call.id)) {
      return;
    }
    conclude(call, STOPPED);
    CallRun run = call.run;
    if (run != null && run.isStarted()) {
      run.stop();
      return;
    }
    for (int jvm : call.asked.keySet()) {
      if (!withdraw(jvm, call.id)) {
        send(jvm, new RunMessage.Stop(call.id));
      }
    }
    if (run != null) {
      run.stopHere();
    } else {
      forget(call, false);
    }
  }

  /**
   * Handles a message that opens a call here, or that answers one of this JVM's. Returns false for
   * any other, which the caller then routes to its run.
   */
  boolean onMessage(int source, OfRun message) {
    OutgoingCall call = isSelf(message.run().origin()) ? outgoing.get(message.run()) : null;
    if (call != null && !call.awaited.isEmpty()) {
      onReply(call, source, message);
    } else if (message instanceof RunMessage.Ask ask && runs.isOpen()) {
      onAsk(source, ask);
    } else if (message instanceof RunMessage.Open open && runs.isOpen()) {
      CallRun run = new CallRun(engine, open.run(), open.request(), source, open.jvms());
      runs.add(run);
      send(source, new RunMessage.Opened(open.run(), run.addRanks(open.rankIds())));
    } else {
      if (message instanceof RunMessage.Stop && withdraw(source, message.run())) {
        runs.checkDrained();
      }
      return false;
    }
    return true;
  }

  private void onAsk(int caller, RunMessage.Ask ask) {
    int limit = engine.settings().count(Setting.MAX_CALLS);
    if (engine.localRanks().withId(ask.rankId()) == null) {
      send(caller, new RunMessage.Answer(ask.run(), lost(ask.rankId())));
    } else if (askedBy.get(caller) >= limit) {
      String why =
          "JVM %s is still running %s calls of JVM %s, counting stopped ones; try again later, or raise %s"
              .formatted(engine.jvm(), limit, caller, Setting.MAX_CALLS.key());
      send(caller, new RunMessage.Answer(ask.run(), Conclusion.refused(why)));
    } else {
      askedBy.incrementAndGet(caller);
      List<Integer> self = List.of(engine.jvm());
      CallRun run = new CallRun(engine, ask.run(), ask.request(), engine.jvm(), self);
      runs.add(run);
      run.start(run.addRanks(List.of(ask.rankId())), self, false);
    }
  }

  /** A JVM that was asked has answered or refused. A null message means that it has died. */
  private void onReply(OutgoingCall call, Integer jvm, @Nullable OfRun message) {
    CallRun run = call.run;
    if (!call.awaited.remove(jvm)) {
      return;
    } else if (run == null) {
      finish(
          call,
          message instanceof RunMessage.Answer answer
              ? answer.conclusion()
              : lost(call.rankIds.get(0)));
      return;
    } else if (message instanceof RunMessage.Opened opened) {
      call.jvms.add(jvm);
      call.offered.addAll(opened.ranks());
    }
    startIfGathered(call, run);
  }

  /** Returns the failure of a call that names a rank which cannot take part. */
  private Conclusion lost(int rankId) {
    Death death = engine.roster().lostRanks().get(rankId);
    String message =
        death != null
            ? "rank %s on %s %s".formatted(rankId, engine.host().hostOf(death.jvm()), death.how())
            : "rank %s is not in the job, or its JVM is closing".formatted(rankId);
    Failure cause = new Failure(Failure.Type.RANK_FAILED, message, List.of(rankId), null);
    return Conclusion.of(new RunVerdict.End(message, null, cause));
  }

  void onJvmDeath(int jvm) {
    outboxes.remove(jvm);
    for (OutgoingCall call : List.copyOf(outgoing.values())) {
      if (outgoing.containsKey(call.id)) {
        onReply(call, jvm, null);
      }
    }
    runs.checkDrained();
  }

  /** Passes the outcome of a call that this JVM leads to its caller, here or in another JVM. */
  void answer(CallRun run, Conclusion conclusion) {
    OutgoingCall call = outgoing.get(run.id());
    if (call != null) {
      conclude(call, conclusion);
    } else if (!run.isCaller() && !run.isStopped()) {
      send(run.id().origin(), new RunMessage.Answer(run.id(), conclusion));
    }
  }

  /** A call that this JVM led has ended here. */
  void onEnd(CallRun run) {
    if (run.isCaller()) {
      remove(run.id());
    } else {
      askedBy.decrementAndGet(run.id().origin());
    }
  }

  private void conclude(OutgoingCall call, Conclusion conclusion) {
    if (!call.conclusion().isDone()) {
      boolean failed = conclusion.end().failure() != null;
      engine.counters().countCall(failed, engine.host().nanoTime() - call.beganNanos);
      call.conclusion().complete(conclusion);
    }
  }

  /** Ends a call that has no run here. */
  private void finish(OutgoingCall call, Conclusion conclusion) {
    conclude(call, conclusion);
    forget(call, conclusion.end().failure() == null);
  }

  private void forget(OutgoingCall call, boolean succeeded) {
    remove(call.id);
    runs.onEnd(succeeded);
  }

  private void remove(RunId call) {
    outgoing.remove(call);
    if (outgoing.isEmpty()) {
      flush();
    }
  }

  /** Fails the calls that are left once this JVM has ended its runs without agreement. */
  void abort(String why) {
    for (OutgoingCall call : List.copyOf(outgoing.values())) {
      conclude(call, Conclusion.of(RunVerdict.End.failed(why)));
      if (call.run == null) {
        stop(call);
      }
    }
  }

  /** Sends a message about a call, after those sent to that JVM before. */
  void send(int jvm, OfRun message) {
    if (isSelf(jvm)) {
      engine.sendControl(jvm, message);
    } else if (!engine.roster().isGone(jvm)) {
      CallOutbox outbox = outboxTo(jvm);
      outbox.add(message);
      outbox.postFlush();
    }
  }

  /**
   * Sends a message that no rank waits for. It leaves with the next one to that JVM, when this
   * JVM's last call ends, or at the next tick, whichever comes first.
   */
  void sendWithNext(int jvm, OfRun message) {
    if (!engine.roster().isGone(jvm)) {
      outboxTo(jvm).add(message);
    }
  }

  void flush() {
    for (CallOutbox outbox : outboxes.values()) {
      outbox.postFlush();
    }
  }

  private CallOutbox outboxTo(int jvm) {
    CallOutbox outbox = outboxes.get(jvm);
    if (outbox == null) {
      outbox = new CallOutbox(engine, jvm);
      outboxes.put(jvm, outbox);
    }
    return outbox;
  }

  private boolean withdraw(int jvm, RunId call) {
    CallOutbox outbox = outboxes.get(jvm);
    return outbox != null && outbox.withdraw(call);
  }

  private boolean isSelf(int jvm) {
    return jvm == engine.jvm();
  }

  public int underWay() {
    return outgoing.size();
  }

  /** Tells whether this JVM neither waits for an answer nor has one to send. */
  boolean isIdle() {
    return outgoing.isEmpty() && outboxes.values().stream().noneMatch(CallOutbox::holdsAnswer);
  }

  /**
   * Tells whether one of this JVM's calls waits only for other JVMs. Its answer may yet wake a
   * thread here, although no thread here looks busy.
   */
  boolean awaitsOthers() {
    return outgoing.values().stream().anyMatch(call -> call.run == null || call.run.isIdle());
  }

  int backlog() {
    return outboxes.values().stream().mapToInt(CallOutbox::backlog).sum();
  }
}
