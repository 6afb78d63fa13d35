package io.muster.runtime.termination;

import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import io.muster.runtime.transport.MessageCounts.Traffic;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the moment when nothing of a run can move any more: its end, or a deadlock.
 *
 * <p>The run's first live JVM is the <em>coordinator</em>. It polls every JVM, in rounds, and each
 * answers with a {@link JvmState} once none of the run's threads can move there. If two rounds in a
 * row are alike, and each live JVM has received all that the others sent it, then there was an
 * instant between them with nothing running or in flight. A death starts the count afresh.
 *
 * <p>The coordinator first announces its verdict, and tells the JVMs to act on it only when all
 * have it. So if the coordinator dies, its successor finds the same end; and the ranks of a
 * deadlock do not take each other's exceptions for deaths.
 *
 * <p>A call is quicker. The message that starts it also counts as the first poll. Only the JVM that
 * leads it needs to know how it ended, so its end is not announced. A JVM that has sent and
 * received nothing answers the first poll by saying so with its last result. If all JVMs do, no
 * message can be in flight, and the call is over.
 */
public final class TerminationDetector {
  /** The number of the poll that the start of a call counts as. */
  public static final int FIRST_ROUND = 1;

  /** Rounds that show the same message in flight before the detector rests until a tick. */
  private static final int MAX_IDLE_ROUNDS = 20;

  private static final int TICKS_WHILE_UNCERTAIN = 4;
  private static final int TICKS_ONCE_CERTAIN = 2;

  private final Group run;
  private final Settings settings;
  private final Set<Integer> awaited = new HashSet<>();
  private Map<Integer, JvmState> states = new TreeMap<>();
  private Map<Integer, JvmState> previous = Map.of();
  private int coordinator = -1;
  private int round;
  private int idleRounds;
  private int restTicks;
  private boolean warned;
  private @Nullable RunVerdict announced;

  /** One run, as the JVM that holds this detector sees it. */
  public interface Group {
    int self();

    /** Returns the run's JVMs that are not gone, in the order in which they would coordinate. */
    List<Integer> liveJvms();

    /** Returns the live JVMs that were started for the run, and so may be unknown to others. */
    List<Integer> newcomerJvms();

    void addJvms(List<Integer> more);

    /**
     * Tells whether no other JVM can be in the run. If it cannot tell yet, it asks the launcher and
     * returns false.
     */
    boolean knowsEveryJvm();

    /** Tells whether the run is a call that this JVM leads, so that its end concerns no other. */
    boolean leadsCall();

    void send(int jvm, TerminationMessage message);

    /**
     * Ends a call that this JVM leads in every JVM.
     *
     * @param inert whether no rank has sent anything, so that the others need not hear of it soon
     */
    void conclude(RunVerdict.End end, boolean inert);

    /** Returns the end that an earlier coordinator announced to this JVM. */
    RunVerdict.@Nullable End heldEnd();

    RankOutcomes outcomes();

    String hostOf(int jvm);

    void warn(String message);
  }

  public TerminationDetector(Group run, Settings settings) {
    this.run = run;
    this.settings = settings;
  }

  /** A call has started here. */
  public void onStartOfCall(int leader) {
    coordinator = leader;
    if (isCoordinator()) {
      round = FIRST_ROUND;
      awaited.addAll(run.liveJvms());
    }
  }

  /**
   * A JVM has done its part in a call that this one leads, and has heard of no message and no
   * death.
   */
  public void onSilent(int jvm) {
    if (round == FIRST_ROUND && awaited.remove(jvm) && awaited.isEmpty()) {
      endRound();
    }
  }

  /** A collective run has started here, or any run has lost a JVM. */
  public void onChange() {
    int first = run.liveJvms().get(0);
    boolean continuing = first == coordinator;
    boolean succession = coordinator >= 0 && !continuing;
    coordinator = first;
    if (!isCoordinator()) {
      if (succession) {
        run.send(coordinator, new TerminationMessage.Recount());
      }
    } else if (announced != null) {
      awaited.retainAll(run.liveJvms());
      proceedIfAllHold();
    } else if (run.heldEnd() != null) {
      announce(run.heldEnd());
    } else {
      previous = Map.of();
      // After a death, a coordinator that stays polls only itself at first. No round can end before
      // it has answered, so the others need not be disturbed while they recover.
      poll(continuing ? List.of(coordinator) : run.liveJvms());
    }
  }

  public void onMessage(int source, TerminationMessage message) {
    if (message instanceof TerminationMessage.Count count
        && count.round() == round
        && awaited.remove(source)) {
      states.put(source, count.state());
      if (awaited.isEmpty()) {
        endRound();
      }
    } else if (message instanceof TerminationMessage.Noted noted && noted.round() == round) {
      awaited.remove(source);
      proceedIfAllHold();
    } else if (message instanceof TerminationMessage.Recount) {
      run.addJvms(List.of(source));
      if (restTicks > 0) {
        poll();
      }
    }
  }

  public void tick() {
    if (restTicks > 0 && --restTicks == 0) {
      poll();
    }
  }

  private boolean isCoordinator() {
    return coordinator == run.self();
  }

  private void poll() {
    poll(run.liveJvms());
  }

  private void poll(List<Integer> jvms) {
    restTicks = 0;
    states = new TreeMap<>();
    ask(jvms, new TerminationMessage.Poll(++round));
  }

  private void announce(RunVerdict verdict) {
    restTicks = 0;
    announced = verdict;
    if (run.leadsCall() && verdict instanceof RunVerdict.End end) {
      awaited.clear();
      run.conclude(end, false);
    } else {
      ask(run.liveJvms(), new TerminationMessage.Announce(++round, verdict, run.newcomerJvms()));
    }
  }

  private void ask(List<Integer> jvms, TerminationMessage question) {
    awaited.clear();
    awaited.addAll(jvms);
    jvms.forEach(jvm -> run.send(jvm, question));
  }

  private void proceedIfAllHold() {
    RunVerdict verdict = announced;
    if (verdict != null && awaited.isEmpty()) {
      run.liveJvms().forEach(jvm -> run.send(jvm, new TerminationMessage.Proceed()));
      if (verdict instanceof RunVerdict.Deadlock) {
        announced = null;
        previous = Map.of();
        poll();
      }
    }
  }

  private void endRound() {
    if (run.leadsCall() && round == FIRST_ROUND && !run.outcomes().hasDeaths() && areAllInert()) {
      run.conclude(RunVerdict.End.SUCCESS, true);
    } else {
      evaluate();
    }
  }

  private boolean areAllInert() {
    for (JvmState state : states.values()) {
      if (!state.isInert()) {
        return false;
      }
    }
    return true;
  }

  private void evaluate() {
    for (JvmState state : states.values()) {
      run.addJvms(state.jvms());
      if (state.held() != null) {
        announce(state.held());
        return;
      }
    }

    Map<Integer, JvmState> earlier = previous;
    previous = states;
    boolean unchanged =
        states.keySet().containsAll(run.liveJvms())
            && states.entrySet().stream()
                .allMatch(e -> e.getValue().showsNoChangeSince(earlier.get(e.getKey())));
    idleRounds = unchanged ? idleRounds + 1 : 0;
    if (unchanged && otherThreadsIn(states).compareTo(otherThreadsIn(earlier)) < 0) {
      // A thread that has just woken another, or is about to make a call, can look idle.
      restTicks = TICKS_ONCE_CERTAIN;
    } else if (unchanged && isBalanced()) {
      decide();
    } else if (idleRounds >= MAX_IDLE_ROUNDS) {
      restTicks = 1;
    } else {
      poll();
    }
  }

  private static OtherThreads otherThreadsIn(Map<Integer, JvmState> round) {
    return round.values().stream()
        .map(JvmState::otherThreads)
        .max(Comparator.naturalOrder())
        .orElse(OtherThreads.NONE);
  }

  /** Tells whether each JVM that has answered has received all that the others sent it. */
  private boolean isBalanced() {
    Map<Long, Long> inFlight = new TreeMap<>();
    states.forEach(
        (jvm, state) -> {
          for (Traffic peer : state.traffic()) {
            if (states.containsKey(peer.jvm())) {
              inFlight.merge((long) jvm << 32 | peer.jvm(), peer.sent(), Long::sum);
              inFlight.merge((long) peer.jvm() << 32 | jvm, -peer.received(), Long::sum);
            }
          }
        });
    return inFlight.values().stream().allMatch(count -> count == 0);
  }

  private void decide() {
    if (!run.leadsCall() && run.liveJvms().get(0) != run.self()) {
      // Two newcomers that had not heard of each other can both have begun to coordinate. The later
      // one gives way, or each could announce a verdict of its own.
      onChange();
      return;
    } else if (!run.knowsEveryJvm()) {
      restTicks = 1;
      return;
    }
    List<JvmState> all = List.copyOf(states.values());
    RankOutcomes outcomes = new RankOutcomes();
    outcomes.merge(run.outcomes().summary(0));
    all.forEach(state -> outcomes.merge(state.outcomes()));
    if (all.stream().allMatch(state -> state.blocked().isEmpty())) {
      announce(RunFailures.of(outcomes, all, run::hostOf));
      return;
    }
    // A death notice that has not reached every JVM will wake some wait.
    if (all.stream()
        .anyMatch(
            state ->
                state.outcomes().deaths().size() < outcomes.deaths().size()
                    && lacks(state, outcomes))) {
      restTicks = 1;
      return;
    }
    String mode = settings.text(Setting.DEADLOCK);
    DeadlockAnalysis analysis = new DeadlockAnalysis(all, otherThreadsIn(states));
    List<JvmState.WaitId> deadlocked =
        analysis.deadlocked(mode.equals("fail") || mode.equals("strict"));
    if (!deadlocked.isEmpty()) {
      announce(new RunVerdict.Deadlock("deadlock: " + analysis.report(), deadlocked));
      return;
    }
    if (!warned && !mode.equals("off")) {
      warned = true;
      run.warn(
          "possible deadlock, unless another thread acts: "
              + analysis.report()
              + RunFailures.thrown(outcomes, run::hostOf));
    }
    restTicks = TICKS_WHILE_UNCERTAIN;
  }

  private static boolean lacks(JvmState state, RankOutcomes outcomes) {
    RankOutcomes known = new RankOutcomes();
    known.merge(state.outcomes());
    return outcomes.ids().keySet().stream()
        .anyMatch(
            incarnation ->
                outcomes.deathOf(incarnation) != null && known.deathOf(incarnation) == null);
  }
}
