package io.muster.test.simulation;

import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import io.muster.runtime.group.RunId;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sees what every rank and JVM concludes, and fails the simulation at the first contradiction. */
final class InvariantChecker {
  private final EventLog journal;
  private final Map<String, Claim> claims = new HashMap<>();
  private final Set<String> happened = new HashSet<>();
  private final Map<String, List<Member>> farmRuns = new HashMap<>();
  private final Map<String, Integer> entered = new HashMap<>();
  private final Map<RunId, Map<Incarnation, SimulatedThread>> strands = new HashMap<>();
  private final Set<Run> watched = new LinkedHashSet<>();
  private final Set<SimulatedThread> leavers = new HashSet<>();
  private final List<Runnable> endings = new ArrayList<>();

  private boolean disturbed;

  private record Claim(Object who, Object value) {}

  InvariantChecker(EventLog journal) {
    this.journal = journal;
  }

  static void check(boolean holds, Supplier<String> otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise.get());
    }
  }

  /** All who speak of a thing must say the same, even those who die afterwards. */
  void same(String what, Object who, Object value) {
    Claim first = claims.computeIfAbsent(what, unused -> new Claim(who, value));
    check(
        first.value().equals(value),
        () ->
            "disagreement on %s: %s has %s, but %s has %s"
                .formatted(what, first.who(), first.value(), who, value));
  }

  void once(String what) {
    check(happened.add(what), () -> what + " happened twice");
  }

  /** A farm's task may run again only where every member that ran it before is dead. */
  void onFarmTask(String name, RunId run, Member member) {
    List<Member> earlier = farmRuns.computeIfAbsent(name, first -> new ArrayList<>());
    check(
        earlier.stream().noneMatch(other -> isAlive(run, other)),
        () -> name + " ran on " + member + " after " + earlier + ", which is alive");
    check(earlier.size() < 3, () -> name + " ran again after three deaths");
    if (!earlier.isEmpty()) {
      journal.note("task ran again", name);
    }
    earlier.add(member);
  }

  void enter(String what) {
    entered.merge(what, 1, Integer::sum);
  }

  int entered(String what) {
    return entered.getOrDefault(what, 0);
  }

  /** Something has happened for which a run may fail. */
  void onDisturbance() {
    disturbed = true;
  }

  void onLeave(SimulatedThread strand) {
    leavers.add(strand);
    onDisturbance();
  }

  boolean hasLeaver(RunId run, List<Member> group) {
    return group.stream().anyMatch(member -> leavers.contains(strandOf(run, member)));
  }

  boolean isAlive(RunId run, Member member) {
    SimulatedThread strand = strandOf(run, member);
    return strand != null && !strand.isDead();
  }

  private @Nullable SimulatedThread strandOf(RunId run, Member member) {
    return strands.get(run).get(member.incarnation());
  }

  void onStart(SimulatedThread strand) {
    RankRun rankRun = strand.rankRun;
    strands
        .computeIfAbsent(strand.run(), run -> new HashMap<>())
        .put(rankRun.incarnation(), strand);

    if (watched.add(rankRun.run())) {
      var unused =
          rankRun
              .run()
              .conclusion()
              .thenAccept(end -> endings.add(() -> onEnd(strand.jvm, rankRun.run(), end)));
    }
  }

  /** Judges the runs that have just ended. Inside a future's callback, a failure would be lost. */
  void review() {
    endings.forEach(Runnable::run);
    endings.clear();
  }

  private void onEnd(SimulatedJvm jvm, Run run, Run.Conclusion conclusion) {
    String failure = conclusion.end().failure();
    String verdict = failure == null ? "success" : failure;
    journal.note(failure == null ? "run succeeded" : "run failed", jvm + " " + run.id() + verdict);
    check(failure == null || disturbed, () -> "an undisturbed run failed: " + failure);
    // Nobody but its caller sees how a call ends.
    if (run.id().origin() != RunId.COLLECTIVE && !run.isCaller()) {
      return;
    }
    same("the verdict of " + run.id(), jvm, verdict);
    for (SimulatedThread strand : strands.get(run.id()).values()) {
      check(strand.isOver(), () -> jvm + " ended " + run.id() + " while " + strand.state());
      check(
          failure != null || !strand.hasThrown() || !strand.jvm.isAlive(),
          () -> run.id() + " succeeded, though " + strand + " threw");
      if (run.id().origin() == jvm.index && !strand.isDead()) {
        check(
            conclusion.results().stream()
                .anyMatch(r -> r.value().toArray()[0] == strand.rankRun.id()),
            () -> run.id() + " lacks the result of " + strand);
      }
    }
  }
}
