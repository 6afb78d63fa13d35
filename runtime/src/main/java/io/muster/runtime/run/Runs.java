package io.muster.runtime.run;

import io.muster.JobBusyException;
import io.muster.Program;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import io.muster.runtime.group.RunId;
import io.muster.runtime.recovery.Consensus;
import io.muster.runtime.recovery.ConsensusMessage;
import io.muster.runtime.recovery.Decision;
import io.muster.runtime.recovery.PendingGroup;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.recovery.Vote;
import io.muster.runtime.run.Run.Conclusion;
import io.muster.runtime.run.RunMessage.OfRun;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.termination.RunVerdict;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's runs, from their opening to their end. It routes each message to its {@link Run}.
 * {@link Calls} opens a call, and this class opens a collective {@code run}, for which all JVMs
 * must first agree on the world. Guarded by the JVM's lock.
 *
 * <p>Two protocols reach that agreement, because neither can do the other's job. A job of fixed
 * size uses {@link Consensus}, whose tree gives each JVM at most three peers, however many there
 * are. But every JVM must derive the same tree, which works only in a group that never grows. A job
 * that JVMs may join uses {@link RunAgreement}, in which one leader exchanges messages with every
 * JVM. With hundreds of JVMs, that leader would have to open a link to each, and send each the
 * whole world twice, before a run could start.
 */
public final class Runs {

  private static final int TICKS_BEFORE_WARNING = 60;
  private static final long MARK_NANOS = 1_000_000;

  private final Engine engine;
  private final Consensus consensus = new Consensus(new Founders());
  private final RunAgreement elasticAgreement;
  private final Map<RunId, Run> byId = new LinkedHashMap<>();
  private final Int2ObjectHashMap<Run> byNumber = new Int2ObjectHashMap<>();
  private final ArrayDeque<CollectiveRun> unagreed = new ArrayDeque<>();
  private final Calls calls;
  private final OffLock offLock;
  final ThreadInspections inspections;

  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private int nextNumber = 1;
  private long nextCollective;
  private int openingTicks;
  private boolean wasOnce;
  private boolean anyEnded;
  private boolean ticking;
  private long threadMark = -1;
  private long markedNanos;

  /** The collective runs under way. */
  private int collective;

  /**
   * The JVMs that have died since a run last ended. If the next run or call to end succeeds, their
   * deaths count as handled.
   */
  private final Set<Integer> unjudged = new HashSet<>();

  private @Nullable String refusal;

  @SuppressWarnings("NullAway") // The parts only store this object, and use it later.
  Runs(Engine engine) {
    this.elasticAgreement = new RunAgreement(engine, world -> start(world.ranks(), world.jvms()));
    this.engine = engine;
    this.calls = new Calls(engine, this);
    this.offLock = new OffLock(engine.driver());
    this.inspections = new ThreadInspections(engine.host(), offLock, calls);
  }

  public Calls calls() {
    return calls;
  }

  public OffLock offLock() {
    return offLock;
  }

  /** Joins the job's next collective run. If {@code once}, dead founders are in its world too. */
  public CompletableFuture<Conclusion> run(Program program, boolean once) {
    checkRoom(1);
    CollectiveRun run = new CollectiveRun(engine, nextCollective++, once);
    add(run);
    run.program = program;
    wasOnce = once;
    unagreed.add(run);
    if (unagreed.size() == 1) {
      vote(run);
    }
    return run.conclusion();
  }

  /** A newcomer has no part in the runs before this one. */
  void skipTo(long firstRun) {
    nextCollective = firstRun;
    elasticAgreement.skipTo(firstRun);
  }

  long nextCollective() {
    return nextCollective;
  }

  private void vote(Run run) {
    openingTicks = 0;
    if (engine.roster().entries().isEmpty()) {
      consensus.join(new Vote(engine.jvm(), Vote.Intent.RUN, 0, true, 0, run.addAllRanks()));
    } else {
      elasticAgreement.join(run.addAllRanks());
    }
  }

  private void start(List<Member> offered, List<Integer> jvms) {
    Run run = unagreed.poll();
    if (run == null) {
      return;
    }
    List<Member> ranks = new ArrayList<>(offered);
    Set<Integer> present = Set.copyOf(jvms);
    for (int jvm :
        IntStream.range(0, run.isOnce() ? engine.roster().founders() : 0)
            .filter(founder -> !present.contains(founder))
            .toArray()) {
      List<Integer> ids = engine.roster().idsOf(jvm);
      IntStream.range(0, ids.size())
          .forEach(i -> ranks.add(new Member(ids.get(i), new Incarnation(jvm, i), 0)));
    }
    run.start(worldOf(ranks), jvms, false);
    if (!unagreed.isEmpty()) {
      vote(unagreed.element());
    }
  }

  /**
   * In a JVM started for a newcomer: gets ready for death notices and messages that come before its
   * task.
   */
  void expectSpawn() {
    Run run = new CollectiveRun(engine, 0, true);
    add(run);
    run.addRank(engine.localRanks().create(false), true);
  }

  public CompletableFuture<Conclusion> runSpawned(Program program, Spawner.Assignment assignment) {
    checkRoom(1);
    CollectiveRun run =
        (CollectiveRun) Objects.requireNonNull(byId.get(new RunId(RunId.COLLECTIVE, 0)));
    List<Member> group =
        engine
            .controlCodec()
            .decode(assignment.pendingGroup(), PendingGroup.class)
            .filledFrom(assignment.placements());
    LocalRank localRank = run.rankRuns().get(0).localRank();
    localRank.id =
        group.stream()
            .filter(m -> m.incarnation().equals(localRank.incarnation()))
            .findFirst()
            .orElseThrow()
            .id();
    engine.localRanks().add(localRank);
    run.program = program;
    run.start(group, IntStream.range(0, engine.roster().founders()).boxed().toList(), true);
    return run.conclusion();
  }

  /** Begins a call on every live rank. */
  public OutgoingCall call(Result task, long limitNanos) {
    return calls.begin(new CallRequest(task, List.of(), limitNanos), List.of());
  }

  void onMessage(int source, RunMessage message) {
    if (message instanceof RunMessage.Batch batch) {
      for (OfRun each : batch.messages()) {
        onMessage(source, each);
      }
    } else if (message instanceof OfRun ofRun && !calls.onMessage(source, ofRun)) {
      Run run = byId.get(ofRun.run());
      if (run != null) {
        run.onMessage(source, ofRun);
      } else if (ofRun.expectsAnswer()) {
        refuse(source, new RunMessage.Gone(ofRun.run()));
      }
    }
  }

  /**
   * Tells a JVM that this one has no part in a run. The message must not overtake earlier ones
   * about that run, so it takes the same way.
   */
  private void refuse(int jvm, RunMessage.Gone gone) {
    if (gone.run().origin() == RunId.COLLECTIVE) {
      engine.sendControl(jvm, gone);
    } else {
      calls.send(jvm, gone);
    }
  }

  void onMessage(int source, ConsensusMessage message) {
    consensus.onMessage(source, message);
  }

  void onMessage(int source, RunAgreementMessage message) {
    elasticAgreement.onMessage(source, message);
  }

  void onJvmDeath(Death death) {
    if (!wasOnce) {
      unjudged.add(death.jvm());
    }
    all().forEach(run -> run.onJvmDeath(death));
    calls.onJvmDeath(death.jvm());
    consensus.advance();
    elasticAgreement.onDeath();
  }

  void tick() {
    calls.flush();
    if (!ticking) {
      ticking = true;
      visitAll(Run::tick, () -> ticking = false);
    }
    if (isOpening() && ++openingTicks == TICKS_BEFORE_WARNING) {
      engine
          .host()
          .warn(
              "JVM %s is still waiting in Job.run for every other JVM to call it"
                  .formatted(engine.jvm()));
    }
  }

  /** Takes no more runs; the future completes when those under way have ended. */
  public CompletableFuture<Void> drain(String why) {
    refusal = refusal == null ? why : refusal;
    all().stream()
        .filter(run -> !run.isStarted() && run.id().origin() == RunId.COLLECTIVE)
        .forEach(run -> run.end(RunVerdict.End.failed(why), why));
    checkDrained();
    return drained;
  }

  void checkDrained() {
    if (refusal != null && byId.isEmpty() && calls.isIdle()) {
      drained.complete(null);
    }
  }

  /** Ends every run here without agreement. Peers will see this JVM die. */
  public void abort(String why) {
    refusal = refusal == null ? why : refusal;
    for (Run run : all()) {
      RunVerdict.End end = run.heldEnd() != null ? run.heldEnd() : RunVerdict.End.failed(why);
      try {
        run.end(end, why);
      } catch (RuntimeException | Error broken) {
        // After a failure the protocols may be in any state, and the caller must return all the
        // same.
        engine.driver().fail(broken);
        run.conclusion().complete(Conclusion.of(end));
      }
    }
    calls.abort(why);
    drained.complete(null);
  }

  boolean isOpen() {
    return refusal == null;
  }

  /** Throws unless this JVM may begin so many more runs or calls. */
  void checkRoom(int more) {
    if (refusal != null) {
      throw new IllegalStateException(refusal);
    }
    if ((long) ownUnderWay() + more > engine.settings().count(Setting.MAX_CALLS)) {
      throw new JobBusyException(
          "JVM %s has %s runs and calls under way%s; try again later, or raise %s"
              .formatted(
                  engine.jvm(),
                  ownUnderWay(),
                  more > 1 ? ", and no room for " + more + " more" : "",
                  Setting.MAX_CALLS.key()));
    }
  }

  /** Returns a number that no run here has. */
  int newNumber() {
    int number = nextNumber;
    do {
      nextNumber = nextNumber % Integer.MAX_VALUE + 1;
    } while (byNumber.containsKey(nextNumber));
    return number;
  }

  void add(Run run) {
    byId.put(run.id(), run);
    byNumber.put(run.number(), run);
    collective += run.isCall() ? 0 : 1;
  }

  /**
   * Returns a mark that tells the threads of a run that opens now from older ones. Making a mark
   * costs a thread object, so one is reused for a millisecond. An old mark is safe: it can only
   * make a deadlock seem less certain.
   */
  long threadMark() {
    long now = engine.host().nanoTime();
    if (threadMark < 0 || now - markedNanos > MARK_NANOS) {
      threadMark = engine.host().threadMark();
      markedNanos = now;
    }
    return threadMark;
  }

  /** Returns how many runs and calls this JVM has begun and not seen end. */
  int ownUnderWay() {
    return collective + calls.underWay();
  }

  /** Tells whether this JVM has seen runs to their end, and is in none now. */
  public boolean hasDoneItsPart() {
    return !wasOnce && anyEnded && byId.isEmpty() && calls.isIdle();
  }

  void remove(Run run, boolean succeeded) {
    collective -= byId.remove(run.id()) != null && !run.isCall() ? 1 : 0;
    byNumber.remove(run.number());
    unagreed.remove(run);
    onEnd(succeeded);
  }

  /** A run or a call has ended here. */
  void onEnd(boolean succeeded) {
    anyEnded = true;
    if (!unjudged.isEmpty()) {
      if (succeeded) {
        unjudged.forEach(engine.host()::onHandled);
      }
      unjudged.clear();
    }
    checkDrained();
  }

  /**
   * Returns the ranks in the order of their ids. If two runs repaired the same death at once, two
   * ranks have one id, and the one in the older JVM is kept.
   */
  static List<Member> worldOf(List<Member> ranks) {
    Map<Integer, Member> byRankId = new TreeMap<>();
    for (Member rank : ranks) {
      Member rival = byRankId.put(rank.id(), rank);
      if (rival != null && rival.jvm() <= rank.jvm()) {
        byRankId.put(rival.id(), rival);
      }
    }
    return List.copyOf(byRankId.values());
  }

  @Nullable Run withEndpoint(long endpoint) {
    return byNumber.get((int) (endpoint >>> 32));
  }

  List<Run> all() {
    return List.copyOf(byId.values());
  }

  /** Visits the runs that are under way now, a few at a time, and then runs an action. */
  void visitAll(Consumer<Run> visitor, Runnable then) {
    offLock.visit(
        all(),
        run -> {
          if (!run.conclusion().isDone()) {
            visitor.accept(run);
          }
        },
        then);
  }

  /** Tells whether the job ends with its one run, so that no JVM outlives this one for long. */
  public boolean wasOnce() {
    return wasOnce;
  }

  boolean isOpening() {
    return !unagreed.isEmpty();
  }

  /** The JVMs that began a job of fixed size, as the group of its {@link Consensus}. */
  private final class Founders implements Consensus.Group {
    @Override
    public int self() {
      return engine.jvm();
    }

    @Override
    public int size() {
      return engine.roster().founders();
    }

    @Override
    public boolean isFailed(int jvm) {
      return engine.roster().isGone(jvm);
    }

    @Override
    public boolean hasFailures() {
      return engine.roster().deaths().stream().anyMatch(death -> death.jvm() < size());
    }

    @Override
    public void send(int to, ConsensusMessage message) {
      engine.sendControl(to, message);
    }

    @Override
    public void onDecision(Decision decision) {
      start(
          decision.votes().stream().flatMap(vote -> vote.offered().stream()).toList(),
          decision.votes().stream().map(Vote::member).toList());
    }
  }
}
