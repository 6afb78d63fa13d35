package io.muster.runtime.run;

import io.muster.Program;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import io.muster.runtime.group.RunId;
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
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** This JVM's part in one {@code run} or {@code call}, from its opening to its agreed end. */
public final class Run implements TerminationDetector.Group {

  static final String ENDED = "the run has ended";
  private static final String STOPPED = "the call was stopped";

  private final Engine engine;
  private final RunId id;
  private final int number;

  private final List<RankRun> rankRuns = new ArrayList<>();
  private final Map<Integer, Station> stations = new HashMap<>();
  private final SortedSet<Integer> jvms = new TreeSet<>();
  private final Set<Integer> withdrawn = new HashSet<>();
  private final RankOutcomes outcomes = new RankOutcomes();
  private final List<Death> ownDeaths = new ArrayList<>();

  private final SortedMap<Integer, Result> results = new TreeMap<>();
  private final CompletableFuture<Conclusion> conclusion = new CompletableFuture<>();
  final MessageCounts counts;
  final TerminationVoter voter;
  private final TerminationDetector detector;
  private final NewcomerCheck newcomers;
  private int nextSerial = 1;
  private int worldSize;
  private int busy;
  private int launches;
  private boolean started;
  private volatile boolean stopped;
  private final long openedNanos;

  /** What the ranks execute: a program, or an encoded task. */
  @Nullable Program program;

  @Nullable Result task;

  /** How long a call may go on here once its caller is dead, counted from its opening. */
  long limitNanos = Driver.FOREVER;

  /** Set in its caller's JVM until a call starts. */
  @Nullable CallOpening opening;

  /** Whether the run is the whole life of the job, as under {@code Muster.run}. */
  boolean once;

  /**
   * How a run ended.
   *
   * @param results by rank id, at the JVM whose {@code call} it was
   */
  public record Conclusion(RunVerdict.End end, List<Result> results) {}

  @SuppressWarnings("NullAway") // All three only keep this run until it is whole.
  Run(Engine engine, RunId id, int number) {
    this.engine = engine;
    this.id = id;
    this.number = number;
    this.counts = new MessageCounts(engine.roster().lowestLive());
    this.voter = new TerminationVoter(this);
    this.detector = new TerminationDetector(this, engine.settings());
    this.newcomers = new NewcomerCheck(this);
    this.openedNanos = engine.host().nanoTime();
    // A call's world is made of live JVMs, so it need not know of every earlier death.
    if (!isCall()) {
      engine.roster().deaths().forEach(outcomes::add);
    }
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
    MessageCounts total = new MessageCounts(counts.firstJvm());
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
    if (stopped) {
      List.copyOf(rankRuns).forEach(RankRun::stop);
    }
    ownDeaths.forEach(this::spread);
    if (isCall()) {
      voter.onStartOfCall();
      detector.onStartOfCall(id.origin());
    } else {
      detector.onChange();
    }
    checkQuiet();
  }

  /** Takes note of a group that may have newcomers. */
  void onGroup(List<Member> group) {
    for (Member member : group) {
      outcomes.add(member);
      jvms.add(member.jvm());
    }
  }

  void onMessage(int source, RunMessage message) {
    if (message instanceof RunMessage.Died died) {
      record(died.death());
    } else if (message instanceof RunMessage.Returned returned) {
      onReturned(source, returned);
    } else if (message instanceof RunMessage.Conclude conclude) {
      end(conclude.end(), ENDED);
    } else if (message instanceof RunMessage.Handled handled) {
      for (Incarnation dead : handled.dead()) {
        outcomes.addHandled(dead);
      }
    } else if (message instanceof RunMessage.Stop) {
      stopHere();
    } else if (message instanceof RunMessage.Gone) {
      onGone(source);
    } else if (message instanceof RunMessage.Termination termination
        && !voter.onMessage(source, termination.message())
        && started) {
      detector.onMessage(source, termination.message());
    }
  }

  /** Stops the work of a started call in every JVM. It then ends like any other. */
  void stop() {
    liveJvms().stream()
        .filter(jvm -> jvm != self())
        .forEach(jvm -> engine.sendControl(jvm, new RunMessage.Stop(id)));
    stopHere();
  }

  void stopOnStart() {
    stopped = true;
  }

  private void stopHere() {
    if (!started) {
      // The stop has come in place of the start.
      end(RunVerdict.End.failed(STOPPED), STOPPED);
    } else if (!stopped) {
      stopped = true;
      List.copyOf(rankRuns).forEach(RankRun::stop);
    }
  }

  private void onGone(int jvm) {
    if (withdrawn.add(jvm)) {
      onJvmDeath(Death.ofJvm(jvm, "had no part in the run"));
    }
  }

  void onJvmDeath(Death death) {
    record(death);
    if (stopped && started && death.jvm() == id.origin()) {
      // It may have died halfway through telling the others.
      stop();
    }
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

  /** A dead rank may be in a newcomer's group without knowing of it, so every JVM is told. */
  private void spread(Death death) {
    (once ? engine.roster().live() : liveJvms())
        .forEach(jvm -> engine.sendControl(jvm, new RunMessage.Died(id, death)));
  }

  void onJoiner(int jvm) {
    if (once && started) {
      ownDeaths.forEach(death -> engine.sendControl(jvm, new RunMessage.Died(id, death)));
    }
  }

  private void record(Death death) {
    if (outcomes.add(death)) {
      for (RankRun rankRun : List.copyOf(rankRuns)) {
        rankRun.announce(death);
      }
    }
  }

  void onReturned(RankRun rankRun, Result result) {
    outcomes.addReturned(rankRun.incarnation());
    busy--;
    counts.countActivity();
    boolean silent = voter.answersBySilence();
    for (int jvm : recordKeepers()) {
      Result shown = jvm == id.origin() ? result : Result.NULL;
      RunMessage.Returned returned =
          new RunMessage.Returned(id, rankRun.incarnation(), rankRun.id(), shown, silent);
      if (jvm == self()) {
        onReturned(jvm, returned);
      } else {
        engine.sendControl(jvm, returned);
      }
    }
    if (isIdle() && !silent) {
      checkQuiet();
    }
  }

  private void onReturned(int source, RunMessage.Returned returned) {
    outcomes.addReturned(returned.incarnation());
    results.put(returned.id(), returned.result());
    if (returned.silent()) {
      detector.onSilent(source);
    }
  }

  @Override
  public void conclude(RunVerdict.End end) {
    for (int jvm : liveJvms()) {
      if (jvm != self()) {
        engine.sendControl(jvm, new RunMessage.Conclude(id, end));
      }
    }
    end(end, ENDED);
  }

  void onHandled(List<Incarnation> dead) {
    List<Incarnation> fresh = dead.stream().filter(outcomes::addHandled).toList();
    if (!fresh.isEmpty()) {
      for (int jvm : recordKeepers()) {
        if (jvm != engine.jvm()) {
          engine.sendControl(jvm, new RunMessage.Handled(id, fresh));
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

  /** Returns the coordinator and its successor, who keep what must outlive this JVM. */
  private List<Integer> recordKeepers() {
    List<Integer> live = liveJvms();
    // A call's outcome matters to nobody once its caller is dead.
    return live.subList(0, Math.min(isCall() ? 1 : 2, live.size()));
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
    return once && jvm >= engine.roster().founders();
  }

  @Override
  public void addJvms(List<Integer> more) {
    jvms.addAll(more);
  }

  @Override
  public boolean knowsEveryJvm() {
    return newcomers.knowsEveryJvm();
  }

  @Override
  public void send(int jvm, TerminationMessage message) {
    engine.sendControl(jvm, new RunMessage.Termination(id, message));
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

  /** A request to the spawner opens or closes. It holds off the end even if its rank crashes. */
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
      if (!stopped && hasLostCaller() && engine.host().nanoTime() - openedNanos >= limitNanos) {
        stop();
      }
      voter.tick();
      detector.tick();
      Departure.leaveIfDone(this);
    }
  }

  /** Fails whatever is still pending, and lets the caller of the run go on. */
  void end(RunVerdict.End end, String why) {
    // Once the run is removed nothing else can wake its caller, so that must need no more heap.
    Conclusion reached = new Conclusion(end, List.copyOf(results.values()));
    try {
      engine.runs().remove(this, end.failure() == null);
      if (isCaller()) {
        engine
            .counters()
            .countCall(stopped || end.failure() != null, engine.host().nanoTime() - openedNanos);
      }
      started = false;
      for (RankRun rankRun : rankRuns.toArray(new RankRun[0])) {
        rankRun.end(why);
      }
    } finally {
      conclusion.complete(reached);
    }
  }

  boolean hasThrown(int rankId) {
    return outcomes.deaths().stream()
        .anyMatch(
            death ->
                death.thrown() != null
                    && outcomes.ids().getOrDefault(death.incarnation(), -1) == rankId);
  }

  public @Nullable Program program() {
    return program;
  }

  public @Nullable Result task() {
    return task;
  }

  public boolean isCall() {
    return id.origin() != RunId.COLLECTIVE;
  }

  @Override
  public boolean isCaller() {
    return id.origin() == engine.jvm();
  }

  boolean hasLostCaller() {
    return isCall() && engine.roster().isGone(id.origin());
  }

  boolean isStopped() {
    return stopped;
  }

  public boolean isOnce() {
    return once;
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
