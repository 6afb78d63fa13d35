package io.muster.test.simulation;

import io.muster.runtime.group.Death;
import io.muster.runtime.settings.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The JVMs of one job, the network between them, and the news of their coming and going. */
final class SimulatedJob {
  final EventQueue eventQueue = new EventQueue();
  final EventLog journal = new EventLog(eventQueue);
  final InvariantChecker checker = new InvariantChecker(journal);
  final SplittableRandom random;
  final Timing timing;

  /** What every rank runs. */
  Consumer<SimulatedThread> program = SimulatedThread::finish;

  /** Off where a test counts or scripts messages, which must then all take the simulated links. */
  boolean hasRankLocks;

  private final Settings settings;
  private final List<Integer> ranksByJvm;
  private final List<SimulatedJvm> jvms = new ArrayList<>();
  private final Set<Pair> dialled = new HashSet<>();
  private final List<Pair> unanswered = new ArrayList<>();
  private final List<End> ends = new ArrayList<>();
  private final List<Consumer<SimulatedJvm>> bulletins = new ArrayList<>();
  private int gone;

  private record Pair(int low, int high) {}

  private record End(SimulatedJvm jvm, SimulatedLink link) {}

  SimulatedJob(
      SplittableRandom random, Timing timing, Settings settings, List<Integer> ranksByJvm) {
    this.random = random;
    this.timing = timing;
    this.settings = settings;
    this.ranksByJvm = ranksByJvm;
  }

  /** Starts the founding JVMs. Without a launcher, newcomers start inside them. */
  void found(@Nullable SimulatedLauncher launcher) {
    ranksByJvm.forEach(ranks -> boot(add(launcher)));
  }

  SimulatedJvm add(@Nullable SimulatedLauncher launcher) {
    int index = jvms.size();
    SimulatedJvm jvm =
        new SimulatedJvm(this, index, settings, launcher == null ? null : launcher.lineTo(index));
    jvms.add(jvm);
    return jvm;
  }

  void boot(SimulatedJvm jvm) {
    jvm.boot(ranksByJvm);
    bulletins.forEach(bulletin -> deliver(bulletin, jvm));
    if (jvm.index >= ranksByJvm.size()) {
      publish(other -> other.engine.admit(jvm.index));
    }
    unanswered.removeIf(this::connect);
  }

  /** Every JVM hears of it at a time of its own, those that start later too. */
  private void publish(Consumer<SimulatedJvm> bulletin) {
    bulletins.add(bulletin);
    running().forEach(jvm -> deliver(bulletin, jvm));
  }

  private void deliver(Consumer<SimulatedJvm> bulletin, SimulatedJvm to) {
    to.after(timing.news(), () -> bulletin.accept(to));
  }

  void kill(SimulatedJvm jvm) {
    remove(jvm, "was killed", false);
  }

  void withdraw(SimulatedJvm jvm) {
    remove(jvm, "has left the job", true);
  }

  private void remove(SimulatedJvm jvm, String how, boolean orderly) {
    if (!jvm.isAlive()) {
      return;
    }
    journal.note(orderly ? "JVM left" : "JVM killed", jvm);
    jvm.halt();
    gone++;
    ends.stream().filter(end -> end.jvm() == jvm).forEach(end -> end.link().loseTail());
    publish(
        other -> {
          journal.note("notice", other + " of " + jvm);
          other.engine.markFailed(Death.ofJvm(jvm.index, how), orderly);
        });
  }

  void dial(int from, int to) {
    Pair pair = new Pair(Math.min(from, to), Math.max(from, to));
    if (dialled.add(pair) && !connect(pair)) {
      unanswered.add(pair);
    }
  }

  private boolean connect(Pair pair) {
    SimulatedJvm low = jvms.get(pair.low());
    SimulatedJvm high = jvms.get(pair.high());
    if (!low.isBooted() || !high.isBooted()) {
      return false;
    }
    attach(low, high).join(attach(high, low));
    return true;
  }

  private SimulatedLink attach(SimulatedJvm jvm, SimulatedJvm peer) {
    SimulatedLink link = new SimulatedLink(this, jvm);
    ends.add(new End(jvm, link));
    jvm.after(timing.pause(), () -> jvm.engine.transport().attach(peer.index, link));
    return link;
  }

  void resetSomeLink() {
    if (!ends.isEmpty()) {
      pick(ends).link().reset();
    }
  }

  boolean isOver() {
    return gone == jvms.size();
  }

  boolean isLossy() {
    return !(timing instanceof Timing.Lockstep);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  SimulatedJvm jvm(int index) {
    return jvms.get(index);
  }

  /** Returns the JVMs that are running or starting. */
  List<SimulatedJvm> alive() {
    return jvms.stream().filter(SimulatedJvm::isAlive).toList();
  }

  List<SimulatedJvm> running() {
    return alive().stream().filter(SimulatedJvm::isBooted).toList();
  }

  int foundingRanks() {
    return ranksByJvm.stream().mapToInt(Integer::intValue).sum();
  }
}
