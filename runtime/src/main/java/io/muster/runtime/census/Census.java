package io.muster.runtime.census;

import io.muster.runtime.run.Doubt;
import io.muster.runtime.run.Fates;
import io.muster.runtime.run.Run;
import io.muster.runtime.run.RunSignal;
import io.muster.runtime.settings.Setting;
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
 * <p>The run's first live JVM polls all. If two rounds in a row are alike, and every live pair has
 * received all that it sent, then there was an instant between them with nothing running or in
 * flight. A death starts the count afresh.
 *
 * <p>A verdict is first announced and acted on only when all hold it. So if the coordinator dies,
 * its successor finds the same end; and the ranks of a deadlock do not take each other's exceptions
 * for deaths.
 */
public final class Census {
  /** Rounds that show the same message in flight before the census rests until a tick. */
  private static final int MAX_IDLE_ROUNDS = 20;

  private static final int TICKS_IN_DOUBT = 4;
  private static final int TICKS_AFTER_DOUBT = 2;

  private final Run run;
  private final Set<Integer> awaited = new HashSet<>();
  private Map<Integer, Tally> tallies = new TreeMap<>();
  private Map<Integer, Tally> previous = Map.of();
  private int coordinator = -1;
  private int round;
  private int idleRounds;
  private int restTicks;
  private boolean warned;
  private @Nullable Verdict announced;

  public Census(Run run) {
    this.run = run;
  }

  /** The run has started here, or has lost a JVM. */
  public void onChange() {
    int first = run.liveJvms().get(0);
    boolean continuing = first == coordinator;
    boolean succession = coordinator >= 0 && !continuing;
    coordinator = first;
    if (!isCoordinator()) {
      if (succession) {
        run.signal(coordinator, new RunSignal.Recount(run.id()));
      }
    } else if (announced != null) {
      awaited.retainAll(run.liveJvms());
      proceedIfAllHold();
    } else if (run.heldEnd() != null) {
      announce(run.heldEnd());
    } else {
      previous = Map.of();
      // No round ends before this JVM has answered, so the others may recover in peace until then.
      poll(continuing ? List.of(coordinator) : run.liveJvms());
    }
  }

  public void onSignal(int source, RunSignal signal) {
    if (signal instanceof RunSignal.Count count
        && count.round() == round
        && awaited.remove(source)) {
      tallies.put(source, count.tally());
      if (awaited.isEmpty()) {
        evaluate();
      }
    } else if (signal instanceof RunSignal.Noted noted && noted.round() == round) {
      awaited.remove(source);
      proceedIfAllHold();
    } else if (signal instanceof RunSignal.Recount) {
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
    return coordinator == run.engine().jvm();
  }

  private void poll() {
    poll(run.liveJvms());
  }

  private void poll(List<Integer> jvms) {
    restTicks = 0;
    tallies = new TreeMap<>();
    ask(jvms, new RunSignal.Poll(run.id(), ++round));
  }

  private void announce(Verdict verdict) {
    restTicks = 0;
    announced = verdict;
    ask(run.liveJvms(), new RunSignal.Announce(run.id(), ++round, verdict));
  }

  private void ask(List<Integer> jvms, RunSignal question) {
    awaited.clear();
    awaited.addAll(jvms);
    jvms.forEach(jvm -> run.signal(jvm, question));
  }

  private void proceedIfAllHold() {
    Verdict verdict = announced;
    if (verdict != null && awaited.isEmpty()) {
      run.liveJvms().forEach(jvm -> run.signal(jvm, new RunSignal.Proceed(run.id())));
      if (verdict instanceof Verdict.Deadlock) {
        announced = null;
        previous = Map.of();
        poll();
      }
    }
  }

  private void evaluate() {
    for (Tally tally : tallies.values()) {
      if (tally.held() != null) {
        announce(tally.held());
        return;
      }
      run.addJvms(tally.jvms());
    }
    Map<Integer, Tally> earlier = previous;
    previous = tallies;
    boolean unchanged =
        tallies.keySet().containsAll(run.liveJvms())
            && tallies.entrySet().stream()
                .allMatch(e -> e.getValue().showsNoChangeSince(earlier.get(e.getKey())));
    idleRounds = unchanged ? idleRounds + 1 : 0;
    if (unchanged && doubtIn(tallies).compareTo(doubtIn(earlier)) < 0) {
      // A thread that has just woken another, or is about to make a call, can look idle.
      restTicks = TICKS_AFTER_DOUBT;
    } else if (unchanged && isBalanced()) {
      judge();
    } else if (idleRounds >= MAX_IDLE_ROUNDS) {
      restTicks = 1;
    } else {
      poll();
    }
  }

  private static Doubt doubtIn(Map<Integer, Tally> round) {
    return round.values().stream()
        .map(Tally::doubt)
        .max(Comparator.naturalOrder())
        .orElse(Doubt.NONE);
  }

  private boolean isBalanced() {
    for (Map.Entry<Integer, Tally> from : tallies.entrySet()) {
      for (Map.Entry<Integer, Tally> to : tallies.entrySet()) {
        if (from.getValue().sentTo(to.getKey()) != to.getValue().receivedFrom(from.getKey())) {
          return false;
        }
      }
    }
    return true;
  }

  private void judge() {
    List<Tally> all = List.copyOf(tallies.values());
    Fates fates = new Fates();
    fates.merge(run.fates().summary(0));
    all.forEach(tally -> fates.merge(tally.fates()));
    if (all.stream().allMatch(tally -> tally.blocked().isEmpty())) {
      announce(Ending.of(fates, all, run.engine().host()::hostOf));
      return;
    }
    // News of a death that has not reached every JVM will wake some wait.
    if (all.stream()
        .anyMatch(
            tally ->
                tally.fates().deaths().size() < fates.deaths().size() && lacks(tally, fates))) {
      restTicks = 1;
      return;
    }
    String mode = run.engine().settings().text(Setting.DEADLOCK);
    Standstill standstill = new Standstill(all, doubtIn(tallies));
    List<Tally.WaitId> hopeless = standstill.hopeless(mode.equals("fail"));
    if (!hopeless.isEmpty()) {
      announce(new Verdict.Deadlock("deadlock: " + standstill.report(), hopeless));
      return;
    }
    if (!warned && !mode.equals("off")) {
      warned = true;
      run.engine()
          .host()
          .warn("possible deadlock, unless another thread acts: " + standstill.report());
    }
    restTicks = TICKS_IN_DOUBT;
  }

  private static boolean lacks(Tally tally, Fates fates) {
    Fates known = new Fates();
    known.merge(tally.fates());
    return fates.ids().keySet().stream()
        .anyMatch(place -> fates.deathOf(place) != null && known.deathOf(place) == null);
  }
}
