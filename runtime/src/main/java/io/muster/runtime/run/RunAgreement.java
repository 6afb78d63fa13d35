package io.muster.runtime.run;

import io.muster.runtime.run.RunAgreementMessage.Decide;
import io.muster.runtime.run.RunAgreementMessage.Accept;
import io.muster.runtime.run.RunAgreementMessage.Propose;
import io.muster.runtime.run.RunAgreementMessage.Ready;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.group.Member;
import io.muster.runtime.group.RosterEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Agrees on the world of each collective run in a job that JVMs may join. {@link
 * io.muster.runtime.recovery.Consensus} cannot, as its tree needs a group that only shrinks.
 *
 * <p>The leader is the coordinator of {@link Admissions}. Once every JVM with a part in the run is
 * ready it proposes their ranks, and once all hold that it decides. A successor proposes the latest
 * proposal that anyone holds, so it decides whatever a dead leader may have. No run can be decided
 * until all have left the one before, so a JVM needs only its last decision to help those behind.
 */
final class RunAgreement {
  private final Engine engine;
  private final Consumer<World> onDecision;
  private final Map<Integer, Ready> ready = new TreeMap<>();
  private final Set<Integer> accepted = new HashSet<>();
  private List<Runnable> early = new ArrayList<>();
  private long run;
  private int leader = -1;
  private @Nullable List<Member> ownRanks;
  private @Nullable World held;
  private @Nullable World proposed;
  private @Nullable World last;

  record World(int proposer, List<Member> ranks, List<Integer> jvms) {}

  RunAgreement(Engine engine, Consumer<World> onDecision) {
    this.engine = engine;
    this.onDecision = onDecision;
  }

  void skipTo(long firstRun) {
    run = firstRun;
  }

  void join(List<Member> ranks) {
    ownRanks = ranks;
    leader = engine.roster().lowestLive();
    engine.sendControl(leader, new Ready(run, ranks, held));
  }

  void onDeath() {
    if (leader >= 0 && engine.roster().isGone(leader)) {
      leader = engine.roster().lowestLive();
      if (last != null) {
        engine.sendControl(leader, new Decide(run - 1, last));
      }
      if (ownRanks != null) {
        join(ownRanks);
      }
    }
    lead();
  }

  void onMessage(int source, RunAgreementMessage message) {
    if (message.run() > run) {
      early.add(() -> onMessage(source, message));
    } else if (message.run() < run) {
      if (message instanceof Ready && message.run() == run - 1 && last != null) {
        engine.sendControl(source, new Decide(message.run(), last));
      }
    } else if (message instanceof Decide decide) {
      decide(decide.world());
    } else if (message instanceof Propose propose) {
      held = propose.world();
      engine.sendControl(source, new Accept(run));
    } else {
      if (message instanceof Ready vote) {
        ready.put(source, vote);
      } else {
        accepted.add(source);
      }
      lead();
    }
  }

  /** Only a leader is ever ready by its own account. */
  private void lead() {
    if (!ready.containsKey(engine.jvm())) {
      return;
    }
    List<Integer> jvms =
        engine.roster().entries().values().stream()
            .filter(entry -> entry.firstRun() <= run)
            .map(RosterEntry::jvm)
            .toList();
    if (proposed == null && ready.keySet().containsAll(jvms)) {
      World world =
          ready.values().stream()
              .map(Ready::held)
              .filter(Objects::nonNull)
              .max(Comparator.comparingInt(World::proposer))
              .map(latest -> new World(engine.jvm(), latest.ranks(), latest.jvms()))
              .orElseGet(
                  () ->
                      new World(
                          engine.jvm(),
                          jvms.stream()
                              .flatMap(
                                  jvm -> Objects.requireNonNull(ready.get(jvm)).ranks().stream())
                              .toList(),
                          jvms));
      proposed = world;
      jvms.forEach(jvm -> engine.sendControl(jvm, new Propose(run, world)));
    } else if (proposed != null && accepted.containsAll(jvms)) {
      decide(proposed);
    }
  }

  private void decide(World world) {
    ready.keySet().stream()
        .filter(jvm -> jvm != engine.jvm())
        .forEach(jvm -> engine.sendControl(jvm, new Decide(run, world)));
    ready.clear();
    accepted.clear();
    ownRanks = null;
    held = null;
    proposed = null;
    last = world;
    run++;
    List<Runnable> replay = early;
    early = new ArrayList<>();
    onDecision.accept(world);
    replay.forEach(Runnable::run);
  }
}
