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
import java.util.stream.IntStream;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Opens runs, so that all JVMs start each with the same world. The JVMs agree on the world of a
 * {@code run}, which all of them ask for; the world of a {@code call} is gathered by its caller.
 */
public final class Runs implements Consensus.Group {

  private static final int TICKS_BEFORE_WARNING = 60;

  private final Engine engine;
  private final Consensus consensus = new Consensus(this);
  private final RunAgreement elasticAgreement;
  private final Map<RunId, Run> byId = new LinkedHashMap<>();
  private final Int2ObjectHashMap<Run> byNumber = new Int2ObjectHashMap<>();
  private final ArrayDeque<Run> unagreed = new ArrayDeque<>();

  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private int nextNumber = 1;
  private long nextCollective;
  private long nextCall;
  private int openingTicks;
  private boolean wasOnce;
  private boolean anyEnded;

  /** The runs and calls under way that this JVM began. */
  private int own;

  /** The JVMs that died since a run last ended. The next end tells whether they were missed. */
  private final Set<Integer> unjudged = new HashSet<>();

  private @Nullable String refusal;

  @SuppressWarnings("NullAway") // The agreement only keeps these runs until they are whole.
  Runs(Engine engine) {
    this.elasticAgreement = new RunAgreement(engine, world -> start(world.ranks(), world.jvms()));
    this.engine = engine;
  }

  /** Joins the job's next collective run. If {@code once}, dead founders are in its world too. */
  public CompletableFuture<Conclusion> run(Program program, boolean once) {
    checkOpen();
    Run run = create(new RunId(RunId.COLLECTIVE, nextCollective++));
    run.program = program;
    run.once = once;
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
      consensus.join(new Vote(self(), Vote.Intent.RUN, 0, true, 0, addAllRanks(run)));
    } else {
      elasticAgreement.join(addAllRanks(run));
    }
  }

  @Override
  public void onDecision(Decision decision) {
    start(
        decision.votes().stream().flatMap(vote -> vote.offered().stream()).toList(),
        decision.votes().stream().map(Vote::member).toList());
  }

  private void start(List<Member> offered, List<Integer> jvms) {
    Run run = unagreed.poll();
    if (run == null) {
      return;
    }
    List<Member> ranks = new ArrayList<>(offered);
    Set<Integer> present = Set.copyOf(jvms);
    for (int jvm :
        IntStream.range(0, run.once ? size() : 0)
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
    Run run = create(new RunId(RunId.COLLECTIVE, 0));
    run.once = true;
    run.addRank(engine.localRanks().create(false), true);
  }

  public CompletableFuture<Conclusion> runSpawned(Program program, Spawner.Assignment assignment) {
    checkOpen();
    Run run = Objects.requireNonNull(byId.get(new RunId(RunId.COLLECTIVE, 0)));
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
    run.start(group, IntStream.range(0, size()).boxed().toList(), true);
    return run.conclusion();
  }

  /** The caller must stop the call at the limit. Should it die first, the others do. */
  public Run call(Result task, long limitNanos) {
    checkOpen();
    Run run = create(new RunId(self(), nextCall++));
    run.task = task;
    CallOpening opening = new CallOpening();
    run.opening = opening;
    for (int jvm : engine.roster().serving().keySet()) {
      if (jvm != self()) {
        opening.await(jvm);
        engine.sendControl(jvm, new RunMessage.Open(run.id(), task, limitNanos));
      }
    }
    opening.add(self(), addAllRanks(run));
    gathered(run, opening, self());
    return run;
  }

  /** Stops a call of this JVM's, unless it has ended or been stopped. */
  public void stop(Run call) {
    if (byId.get(call.id()) == call && !call.isStopped()) {
      CallOpening opening = call.opening;
      if (opening != null) {
        call.addJvms(opening.jvms());
        call.addJvms(opening.awaited());
      }
      call.stop();
    }
  }

  private void gathered(Run run, CallOpening opening, int jvm) {
    if (opening.settle(jvm)) {
      run.opening = null;
      List<Member> world = worldOf(opening.liveRanks(engine.roster()));
      RunMessage.Start start = new RunMessage.Start(run.id(), world, opening.jvms());
      for (int other : opening.jvms()) {
        if (other != self()) {
          engine.sendControl(other, start);
        }
      }
      run.start(world, opening.jvms(), false);
    }
  }

  void onMessage(int source, RunMessage message) {
    Run run = byId.get(message.run());
    CallOpening opening = run == null ? null : run.opening;
    if (message instanceof RunMessage.Open open && refusal == null) {
      Run opened = create(open.run());
      opened.task = open.task();
      opened.limitNanos = open.limitNanos();
      engine.sendControl(source, new RunMessage.Opened(open.run(), addAllRanks(opened)));
    } else if (run == null) {
      if (message.expectsAnswer()) {
        engine.sendControl(source, new RunMessage.Gone(message.run()));
      }
    } else if (opening != null) {
      if (message instanceof RunMessage.Opened opened) {
        opening.add(source, opened.ranks());
      }
      gathered(run, opening, source);
    } else if (message instanceof RunMessage.Stop
        && !run.isStarted()
        && source != run.id().origin()) {
      // The caller is dead. Its start may yet come, or else the news of its death.
      run.stopOnStart();
    } else if (message instanceof RunMessage.Start start) {
      run.start(start.world(), start.jvms(), false);
    } else {
      run.onMessage(source, message);
    }
  }

  void onMessage(int source, ConsensusMessage message) {
    consensus.onMessage(source, message);
  }

  void onMessage(int source, RunAgreement.Step step) {
    elasticAgreement.onMessage(source, step);
  }

  void onJvmDeath(Death death) {
    if (!wasOnce) {
      unjudged.add(death.jvm());
    }
    for (Run run : all()) {
      if (!run.isStarted() && run.id().origin() == death.jvm()) {
        // Others may have started it, and must not wait for the ranks here.
        engine
            .roster()
            .live()
            .forEach(jvm -> engine.sendControl(jvm, new RunMessage.Gone(run.id())));
        run.end(RunVerdict.End.failed("its caller died"), "the caller of this run died");
      } else {
        run.onJvmDeath(death);
        if (run.opening != null) {
          gathered(run, run.opening, death.jvm());
        }
      }
    }
    consensus.advance();
    elasticAgreement.onDeath();
  }

  void tick() {
    all().forEach(Run::tick);
    if (isOpening() && ++openingTicks == TICKS_BEFORE_WARNING) {
      engine
          .host()
          .warn(
              "JVM %d is still waiting in Job.run for every other JVM to call it"
                  .formatted(self()));
    }
  }

  /** Takes no more runs; the future completes when those under way have ended. */
  public CompletableFuture<Void> drain(String why) {
    refusal = refusal == null ? why : refusal;
    all().stream()
        .filter(run -> !run.isStarted() && run.id().origin() == RunId.COLLECTIVE)
        .forEach(run -> run.end(RunVerdict.End.failed(why), why));
    if (byId.isEmpty()) {
      drained.complete(null);
    }
    return drained;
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
        run.conclusion().complete(new Conclusion(end, List.of()));
      }
    }
    drained.complete(null);
  }

  private void checkOpen() {
    if (refusal != null) {
      throw new IllegalStateException(refusal);
    }
    if (own >= engine.settings().count(Setting.MAX_CALLS)) {
      throw new JobBusyException(
          "JVM %d has %d runs and calls under way; try again later, or raise %s"
              .formatted(self(), own, Setting.MAX_CALLS.key()));
    }
  }

  private Run create(RunId id) {
    Run run = new Run(engine, id, nextNumber);
    byId.put(id, run);
    own += isOwn(run) ? 1 : 0;
    byNumber.put(nextNumber, run);
    do {
      nextNumber = nextNumber % Integer.MAX_VALUE + 1;
    } while (byNumber.containsKey(nextNumber));
    return run;
  }

  private static boolean isOwn(Run run) {
    return run.isCaller() || run.id().origin() == RunId.COLLECTIVE;
  }

  int ownUnderWay() {
    return own;
  }

  /** Tells whether this JVM has seen runs to their end, and is in none now. */
  public boolean hasDoneItsPart() {
    return !wasOnce && anyEnded && byId.isEmpty();
  }

  void remove(Run run, boolean succeeded) {
    own -= byId.remove(run.id()) != null && isOwn(run) ? 1 : 0;
    anyEnded = true;
    if (succeeded) {
      unjudged.forEach(engine.host()::onHandled);
    }
    unjudged.clear();
    byNumber.remove(run.number());
    unagreed.remove(run);
    run.opening = null;
    if (refusal != null && byId.isEmpty()) {
      drained.complete(null);
    }
  }

  private List<Member> addAllRanks(Run run) {
    List<Member> members = new ArrayList<>();
    for (LocalRank rank : engine.localRanks().live()) {
      members.add(run.addRank(rank, false).asMember());
    }
    return members;
  }

  /** Two runs that repaired one death at once leave two ranks with one id; the first stays. */
  private static List<Member> worldOf(List<Member> ranks) {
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

  /** Tells whether the job ends with its one run, so that no JVM outlives this one for long. */
  public boolean wasOnce() {
    return wasOnce;
  }

  boolean isOpening() {
    return !unagreed.isEmpty();
  }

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
}
