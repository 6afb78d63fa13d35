package io.muster.runtime.run;

import io.muster.Program;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import io.muster.runtime.group.RunId;
import io.muster.runtime.run.RunMessage.OfRun;
import io.muster.runtime.termination.RankOutcomes;
import io.muster.runtime.termination.RunVerdict;
import io.muster.runtime.termination.TerminationDetector;
import io.muster.runtime.termination.TerminationMessage;
import io.muster.runtime.transport.MessageCounts;
import io.muster.runtime.transport.Station;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's part in one execution of a program, from its opening to its agreed end. It holds a
 * {@link RankRun} for each rank here, and the {@link RankOutcomes} of all ranks.
 *
 * <p>Each JVM tells the others when one of its ranks dies, and tells the {@linkplain #recordKeepers
 * record keepers} when one returns. The {@link TerminationDetector} of the first live JVM polls all
 * JVMs to find the end, and each JVM's {@link TerminationVoter} answers. A {@link CollectiveRun}
 * and a {@link CallRun} differ in how they start, and in which JVMs must hear of what. Guarded by
 * the JVM's lock.
 */
public abstract sealed class Run implements TerminationDetector.Group
    permits CallRun, CollectiveRun {

  static final String ENDED = "the run has ended";

  private final Engine engine;
  private final RunId id;
  private final int number;

  private final List<RankRun> rankRuns = new ArrayList<>();
  private final Map<Integer, Station> stations = new HashMap<>();
  private final SortedSet<Integer> jvms = new TreeSet<>();
  private final Set<Integer> withdrawn = new HashSet<>();
  private final RankOutcomes outcomes = new RankOutcomes();
  private final CompletableFuture<Conclusion> conclusion = new CompletableFuture<>();

  /** The deaths of the ranks here. */
  final List<Death> ownDeaths = new ArrayList<>();

  /** The open waits of the run's threads here, and of other threads on its communicators. */
  final List<Wait> waits = new ArrayList<>();

  final MessageCounts counts = new MessageCounts();
  final TerminationVoter voter;
  final TerminationDetector detector;
  private int nextSerial = 1;
  private int worldSize;
  private int busy;
  private int launches;
  private boolean started;

  /**
   * How a run ended.
   *
   * @param rankIds the ranks of a call that returned, ascending
   * @param results what each of those returned
   * @param busy whether a call failed because the JVM of its rank had too many under way
   */
  public record Conclusion(
      RunVerdict.End end, List<Integer> rankIds, List<Result> results, boolean busy) {
    static Conclusion of(RunVerdict.End end) {
      return new Conclusion(end, List.of(), List.of(), false);
    }

    static Conclusion refused(String why) {
      return new Conclusion(RunVerdict.End.failed(why), List.of(), List.of(), true);
    }
  }

  @SuppressWarnings("NullAway") // The voter and the detector only store this run, and use it later.
  Run(Engine engine, RunId id) {
    this.engine = engine;
    this.id = id;
    this.number = engine.runs().newNumber();
    this.voter = new TerminationVoter(this);
    this.detector = new TerminationDetector(this, engine.settings());
  }

  /** The ranks here have been started, and the search for the end must begin. */
  abstract void onStart();

  abstract void send(int jvm, OfRun message);

  /** Returns the JVMs that keep what must outlive this one, such as that a rank has returned. */
  abstract List<Integer> recordKeepers();

  List<Member> addAllRanks() {
    List<Member> members = new ArrayList<>();
    for (LocalRank rank : engine.localRanks().live()) {
      members.add(addRank(rank, false).asMember());
    }
    return members;
  }

  RankRun addRank(LocalRank localRank, boolean spawned) {
    RankRun rankRun = new RankRun(this, localRank, spawned);
    rankRuns.add(rankRun);
    Station station = localRank.driver().station();
    if (station != null) {
      stations.put(localRank.incarnation().slot(), station);
    }
    return rankRun;
  }

  @Nullable Station stationOf(Incarnation rank) {
    return rank.jvm() == self() ? stations.get(rank.slot()) : null;
  }

  long newMailboxId() {
    return (long) number << 32 | (nextSerial++ & 0xffffffffL);
  }

  /** Returns what the ranks here have sent and received, and what came too late for them. */
  MessageCounts totalCounts() {
    MessageCounts total = new MessageCounts();
    for (RankRun rankRun : rankRuns) {
      rankRun.addCountsTo(total);
    }
    total.add(counts);
    return total;
  }

  /** Starts the ranks of the world that live here. */
  void start(List<Member> world, List<Integer> members, boolean joining) {
    for (int jvm : members) {
      jvms.add(jvm);
      Death death = engine.roster().deathOf(jvm);
      if (death != null) {
        record(death);
      }
    }
    started = true;
    onGroup(world);
    worldSize = joining ? 0 : world.size();
    for (RankRun rankRun : rankRuns.toArray(new RankRun[0])) {
      if (outcomes.ids().containsKey(rankRun.incarnation())) {
        rankRun.start(world);
      } else {
        rankRun.end("this rank has no part in the run");
      }
    }
    ownDeaths.forEach(this::spread);
    onStart();
    checkQuiet();
  }

  /** Takes note of a group that may have newcomers. */
  void onGroup(List<Member> group) {
    for (Member member : group) {
      outcomes.add(member);
      jvms.add(member.jvm());
    }
  }

  void onMessage(int source, OfRun message) {
    if (message instanceof RunMessage.Died died) {
      record(died.death());
    } else if (message instanceof RunMessage.Returned returned) {
      onReturned(source, returned);
    } else if (message instanceof RunMessage.Handled handled) {
      for (Incarnation dead : handled.dead()) {
        outcomes.addHandled(dead);
      }
    } else if (message instanceof RunMessage.Gone) {
      onGone(source);
    } else if (message instanceof RunMessage.Termination termination
        && !voter.onMessage(source, termination.message())
        && started) {
      detector.onMessage(source, termination.message());
    }
  }

  private void onGone(int jvm) {
    if (withdrawn.add(jvm)) {
      onJvmDeath(Death.ofJvm(jvm, "had no part in the run"));
    }
  }

  void onJvmDeath(Death death) {
    record(death);
    if (started) {
      detector.onChange();
      checkQuiet();
    }
  }

  void onCrash(LocalRank crashed) {
    for (RankRun rankRun : List.copyOf(rankRuns)) {
      if (rankRun.localRank() == crashed) {
        rankRun.die("crashed", null);
      }
    }
    checkQuiet();
  }

  void onOwnDeath(Death death) {
    ownDeaths.add(death);
    record(death);
    if (started) {
      spread(death);
    }
  }

  /**
   * Tells the other JVMs that a rank here has died. The message bypasses the {@link CallOutbox},
   * since their ranks may be waiting for the dead one.
   */
  void spread(Death death) {
    liveJvms().forEach(jvm -> engine.sendControl(jvm, new RunMessage.Died(id, death)));
  }

  /** The launcher has started another JVM. */
  void onJoiner(int jvm) {}

  private void record(Death death) {
    if (outcomes.add(death)) {
      for (RankRun rankRun : List.copyOf(rankRuns)) {
        rankRun.announce(death);
      }
      onRecorded();
    }
  }

  /** A death has been added to the outcomes. */
  void onRecorded() {}

  void onReturned(RankRun rankRun, Result result) {
    outcomes.addReturned(rankRun.incarnation());
    busy--;
    counts.countActivity();
    boolean silent = voter.answersBySilence();
    for (int jvm : recordKeepers()) {
      Result shown = wantsResults(jvm) ? result : Result.NULL;
      RunMessage.Returned returned =
          new RunMessage.Returned(id, rankRun.incarnation(), rankRun.id(), shown, silent);
      if (jvm == self()) {
        onReturned(jvm, returned);
      } else {
        send(jvm, returned);
      }
    }
    if (isIdle() && !silent) {
      checkQuiet();
    }
  }

  private void onReturned(int source, RunMessage.Returned returned) {
    outcomes.addReturned(returned.incarnation());
    collect(returned);
    if (returned.silent()) {
      detector.onSilent(source);
    }
  }

  /** Takes the result of a rank that has returned, here or elsewhere. Only a call has any. */
  void collect(RunMessage.Returned returned) {}

  boolean wantsResults(int jvm) {
    return false;
  }

  Conclusion conclusionOf(RunVerdict.End end) {
    return Conclusion.of(end);
  }

  @Override
  public void conclude(RunVerdict.End end, boolean inert) {
    end(end, ENDED);
  }

  void onHandled(List<Incarnation> dead) {
    List<Incarnation> fresh = dead.stream().filter(outcomes::addHandled).toList();
    if (!fresh.isEmpty()) {
      for (int jvm : recordKeepers()) {
        if (jvm != engine.jvm()) {
          send(jvm, new RunMessage.Handled(id, fresh));
        }
      }
      Set<Integer> told = new HashSet<>();
      for (Incarnation incarnation : fresh) {
        if (told.add(incarnation.jvm())) {
          engine.host().onHandled(incarnation.jvm());
        }
      }
    }
  }

  @Override
  public List<Integer> liveJvms() {
    List<Integer> live = new ArrayList<>();
    for (int jvm : jvms) {
      if (!engine.roster().isGone(jvm) && !withdrawn.contains(jvm)) {
        live.add(jvm == id.origin() ? 0 : live.size(), jvm);
      }
    }
    return live;
  }

  @Override
  public List<Integer> newcomerJvms() {
    return liveJvms().stream().filter(this::isNewcomer).toList();
  }

  /** Tells whether the launcher started that JVM for a rank spawned in this run. */
  boolean isNewcomer(int jvm) {
    return isOnce() && jvm >= engine.roster().founders();
  }

  @Override
  public void addJvms(List<Integer> more) {
    jvms.addAll(more);
  }

  @Override
  public boolean knowsEveryJvm() {
    return true;
  }

  @Override
  public void send(int jvm, TerminationMessage message) {
    send(jvm, new RunMessage.Termination(id, message));
  }

  @Override
  public int self() {
    return engine.jvm();
  }

  @Override
  public String hostOf(int jvm) {
    return engine.host().hostOf(jvm);
  }

  @Override
  public void warn(String message) {
    engine.host().warn(message);
  }

  /**
   * A request to start new ranks begins (1) or ends (-1). The run cannot end while one is open,
   * even if the rank that asked has crashed.
   */
  void onLaunch(int change) {
    launches += change;
    onBusy(change);
  }

  boolean isLaunching() {
    return launches > 0;
  }

  void onBusy(int change) {
    busy += change;
    counts.countActivity();
    if (busy == 0) {
      checkQuiet();
    }
  }

  /** Tells whether no program, task or launch of the run is under way here. */
  boolean isIdle() {
    return busy == 0;
  }

  void checkQuiet() {
    if (started) {
      voter.check();
    }
  }

  void tick() {
    List.copyOf(rankRuns).forEach(RankRun::tick);
    if (started) {
      voter.tick();
      detector.tick();
    }
  }

  /** Fails whatever is still pending, and lets the caller of the run go on. */
  void end(RunVerdict.End end, String why) {
    // Allocate first. Once the run is removed, only this method can wake its caller, so it must not
    // run out of heap then.
    Conclusion reached = conclusionOf(end);
    try {
      onEnd(reached);
      engine.runs().remove(this, end.failure() == null);
      started = false;
      for (RankRun rankRun : rankRuns.toArray(new RankRun[0])) {
        boolean succeeded = end.failure() == null && rankRun.hasReturned();
        rankRun.end(why);
        String unreceived = succeeded ? rankRun.communicators().neverReceived() : null;
        if (unreceived != null) {
          warn(unreceived);
        }
      }
    } finally {
      conclusion.complete(reached);
    }
  }

  void onEnd(Conclusion reached) {}

  boolean hasThrown(int rankId) {
    return outcomes.deaths().stream()
        .anyMatch(
            death ->
                death.thrown() != null
                    && outcomes.ids().getOrDefault(death.incarnation(), -1) == rankId);
  }

  /** Returns what the ranks execute, unless the run is a call. */
  public @Nullable Program program() {
    return null;
  }

  /** Needs no lock. Returns the encoded task of a call. */
  public @Nullable Result task() {
    return null;
  }

  /** Needs no lock. */
  public List<CallRequest.LogEntry> logContext() {
    return List.of();
  }

  public boolean isCall() {
    return id.origin() != RunId.COLLECTIVE;
  }

  @Override
  public boolean leadsCall() {
    return false;
  }

  public boolean isCaller() {
    return id.origin() == engine.jvm();
  }

  boolean hasLostCaller() {
    return isCall() && engine.roster().isGone(id.origin());
  }

  boolean isStopped() {
    return false;
  }

  /** Tells whether the run is the whole life of the job, as under {@code Muster.run}. */
  public boolean isOnce() {
    return false;
  }

  @Override
  public RunVerdict.@Nullable End heldEnd() {
    return voter.heldEnd();
  }

  @Override
  public RankOutcomes outcomes() {
    return outcomes;
  }

  RankOutcomes.Summary summary() {
    return outcomes.summary(worldSize);
  }

  List<Death> deaths() {
    return outcomes.deaths();
  }

  List<RankRun> rankRuns() {
    return rankRuns;
  }

  public CompletableFuture<Conclusion> conclusion() {
    return conclusion;
  }

  boolean isStarted() {
    return started;
  }

  int number() {
    return number;
  }

  public RunId id() {
    return id;
  }

  public Engine engine() {
    return engine;
  }
}
