package io.muster.test.simulation;

import io.muster.runtime.communicator.Member;
import io.muster.runtime.communicator.Place;
import io.muster.runtime.run.Participant;
import io.muster.runtime.run.Run;
import io.muster.runtime.run.RunId;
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
final class Referee {
  private final Journal journal;
  private final Map<String, Claim> claims = new HashMap<>();
  private final Set<String> happened = new HashSet<>();
  private final Map<String, Integer> entered = new HashMap<>();
  private final Map<RunId, Map<Place, Strand>> strands = new HashMap<>();
  private final Set<Run> watched = new LinkedHashSet<>();
  private final Set<Strand> leavers = new HashSet<>();
  private final List<Runnable> endings = new ArrayList<>();
  private final Map<String, List<SimulatedJvm>> askers = new HashMap<>();
  private boolean disturbed;

  private record Claim(Object who, Object value) {}

  Referee(Journal journal) {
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

  void onLeave(Strand strand) {
    leavers.add(strand);
    onDisturbance();
  }

  boolean hasLeaver(RunId run, List<Member> group) {
    return group.stream().anyMatch(member -> leavers.contains(strandOf(run, member)));
  }

  boolean isAlive(RunId run, Member member) {
    Strand strand = strandOf(run, member);
    return strand != null && !strand.isDead();
  }

  private @Nullable Strand strandOf(RunId run, Member member) {
    return strands.get(run).get(member.place());
  }

  void onLaunchAsked(String requestId, SimulatedJvm asker) {
    askers.computeIfAbsent(requestId, id -> new ArrayList<>()).add(asker);
  }

  /** Newcomers may be unknown to the rest of their run if all who asked for them were killed. */
  private boolean hasStrays() {
    return askers.values().stream().anyMatch(all -> all.stream().allMatch(SimulatedJvm::wasKilled));
  }

  void onStart(Strand strand) {
    Participant participant = strand.participant;
    strands.computeIfAbsent(strand.run(), run -> new HashMap<>()).put(participant.place(), strand);
    if (!participant.isSpawned()) {
      same("the world of " + strand.run(), strand, participant.world().group());
    }
    if (watched.add(participant.run())) {
      var unused =
          participant
              .run()
              .conclusion()
              .thenAccept(end -> endings.add(() -> onEnd(strand.jvm, participant.run(), end)));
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
    if (hasStrays()) {
      return;
    }
    same("the verdict of " + run.id(), jvm, verdict);
    for (Strand strand : strands.get(run.id()).values()) {
      check(strand.isOver(), () -> jvm + " ended " + run.id() + " while " + strand.state());
      check(
          failure != null || !strand.hasThrown() || !strand.jvm.isAlive(),
          () -> run.id() + " succeeded, though " + strand + " threw");
      if (run.id().origin() == jvm.index && !strand.isDead()) {
        check(
            conclusion.results().stream().anyMatch(r -> r.value()[0] == strand.participant.id()),
            () -> run.id() + " lacks the result of " + strand);
      }
    }
  }
}
