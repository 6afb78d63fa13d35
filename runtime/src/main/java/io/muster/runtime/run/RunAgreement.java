package io.muster.runtime.run;

import io.muster.runtime.group.Member;
import io.muster.runtime.membership.Admissions;
import io.muster.runtime.membership.RosterEntry;
import io.muster.runtime.run.RunAgreementMessage.Accept;
import io.muster.runtime.run.RunAgreementMessage.Decide;
import io.muster.runtime.run.RunAgreementMessage.Propose;
import io.muster.runtime.run.RunAgreementMessage.Ready;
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
 * Agrees on the world of each collective run, in a job that JVMs may join. {@link Runs} says why a
 * job of fixed size uses another protocol.
 *
 * <p>The <em>leader</em> is the oldest live JVM, which also coordinates {@link Admissions}. Each
 * JVM sends it {@code Ready} with its ranks. When all are ready, the leader proposes a world of
 * those ranks, and when all have accepted that, it decides.
 *
 * <p>If the leader dies, the JVMs tell the next oldest which proposal they hold. That JVM proposes
 * the latest one again, so it decides what the dead leader may have decided. No run is decided
 * until every JVM has finished agreeing on the one before, so a JVM keeps only its last decision
 * for those that are behind. Guarded by the JVM's lock.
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

  /** Proposes or decides, if this JVM leads. Only the leader sends {@code Ready} to itself. */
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
