package io.muster.actors.membership;

import io.muster.actors.driver.LinkDriver;
import io.muster.actors.membership.Coroner.Audience;
import io.muster.actors.node.Layer;
import io.muster.actors.node.NodeSpec;
import io.muster.actors.node.Overseer;
import io.muster.actors.rank.Ranks;
import io.muster.runtime.recovery.MembershipSignal;
import io.muster.runtime.settings.Setting;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code membership} layer: keeps Pekko Cluster and the job's roster in step.
 *
 * <p>It downs the members that the {@link Coroner} has declared dead on proof, and has it declare
 * those that the cluster reports downed or removed. Mere silence goes to the launcher, or to the
 * {@link Arbiter}, first.
 */
public final class Membership implements ClusterView.Listener {
  /** TLS costs most of a second of CPU, which a short job need never pay. */
  private static final Duration JOIN_DELAY = Duration.ofMillis(1500);

  /** Freeing a link and downing a member would take the cores from the ranks' recovery. */
  private static final Duration DOWN_DELAY = Duration.ofMillis(300);

  private static final Duration TICK = Duration.ofMillis(500);
  private static final int TICKS_PER_JOIN = 3;
  private static final int TICKS_PER_ROLL_CALL = 10;
  private static final String SILENT = "stopped answering";

  public sealed interface Command {}

  /** The engine and the network know these JVMs already. */
  public record Begin(Contact self, List<Contact> founders) implements Command {}

  public record Admit(Contact joiner) implements Command {}

  /** The {@link Coroner} has declared a JVM dead, or has heard that this one was. */
  public record Declared(int jvm) implements Command {}

  public record LinkDown(int jvm, boolean overdue) implements Command {}

  public record Heard(int jvm, MembershipSignal signal) implements Command {}

  /**
   * All that the ranks' actors are told goes this way, and so keeps its order behind {@link Begin}.
   */
  public record Relay(Ranks.ToRank message) implements Command {}

  private record FromCluster(Object event) implements Command {}

  private record Join() implements Command {}

  private record Down(int jvm) implements Command {}

  private record Killed(int jvm) implements Command {}

  private record Tick() implements Command {}

  private record Stop() implements Command {}

  private final ActorContext<Command> context;
  private final NodeSpec spec;
  private final LinkDriver driver;
  private final Coroner coroner;
  private final Layer<Ranks.Command> ranks;
  private final Consumer<String> fail;
  private final SortedMap<Integer, Contact> live = new TreeMap<>();
  private final Map<Integer, Long> joinDeadlines = new HashMap<>();

  private final Set<Integer> dead = new HashSet<>();

  /** The JVMs whose processes this one has seen running, and so would see end. */
  private final Set<Integer> inSight = new HashSet<>();

  private final Lookout lookout;
  private String machine = "";
  private @Nullable ClusterView cluster;
  private @Nullable Arbiter arbiter;
  private long awakeNanos = System.nanoTime();
  private int ticksSinceJoin;
  private int ticksAsMember;
  private boolean shutOut;

  private Membership(
      ActorContext<Command> context,
      NodeSpec spec,
      LinkDriver driver,
      Coroner coroner,
      Layer<Ranks.Command> ranks,
      Consumer<String> fail) {
    this.context = context;
    this.spec = spec;
    this.driver = driver;
    this.coroner = coroner;
    this.ranks = ranks;
    this.fail = fail;
    ActorRef<Command> self = context.getSelf();
    // A launcher ends every JVM that the job goes on without, and prints why.
    this.lookout =
        new Lookout(
            spec.overseer() != null
                ? jvm -> coroner.witness(jvm, "died", Audience.LINKED)
                : jvm -> self.tell(new Killed(jvm)));
  }

  /** {@code fail} ends this JVM's part in the job, with the reason. */
  public static Layer<Command> layer(
      NodeSpec spec,
      LinkDriver driver,
      Coroner coroner,
      Layer<Ranks.Command> ranks,
      Consumer<String> fail) {
    return new Layer<>(
        "membership",
        new Stop(),
        context -> {
          Membership membership = new Membership(context, spec, driver, coroner, ranks, fail);
          return Behaviors.receive(Command.class)
              .onAnyMessage(membership::on)
              .onSignal(PostStop.class, stopped -> membership.onStopped())
              .build();
        });
  }

  private Behavior<Command> on(Command command) {
    if (command instanceof Relay relay) {
      ranks.tell(relay.message());
    } else if (command instanceof Stop) {
      sayGoodbye();
      return Behaviors.stopped();
    } else if (!shutOut) {
      onNews(command);
    }
    return Behaviors.same();
  }

  private Behavior<Command> onStopped() {
    coroner.resign();
    live.keySet().forEach(lookout::forget);
    coroner.buryAll();
    return Behaviors.same();
  }

  private void onNews(Command command) {
    noticePause();
    if (command instanceof Begin begin) {
      onBegin(begin);
    } else if (command instanceof Admit admit) {
      admit(admit.joiner());
    } else if (command instanceof Declared declared) {
      onDeclared(declared.jvm());
    } else if (command instanceof LinkDown down) {
      lookFor(down.jvm());
      if (down.overdue()) {
        onSilence(Set.of(down.jvm()));
      }
    } else if (command instanceof Killed killed) {
      onKilled(killed.jvm());
    } else if (command instanceof Heard heard) {
      onHeard(heard.jvm(), heard.signal());
    } else if (command instanceof FromCluster from && cluster != null) {
      cluster.onEvent(from.event(), this);
    } else if (command instanceof Down down) {
      onDown(down.jvm());
    } else if (command instanceof Join) {
      cluster =
          new ClusterView(
              context, spec.jvm(), context.messageAdapter(Object.class, FromCluster::new));
      join();
    } else if (command instanceof Tick) {
      onTick();
    }
  }

  private void onBegin(Begin begin) {
    machine = begin.self().machine();
    admit(begin.self());
    begin.founders().forEach(this::admit);
    if (spec.peering() == null) {
      return;
    }
    driver.onStall(lookout::look);
    if (spec.overseer() == null) {
      Duration silence = spec.settings().duration(Setting.SILENCE_TIMEOUT);
      arbiter =
          new Arbiter(spec.jvm(), live.keySet(), silence, this::signal, this::exclude, this::lose);
      live.values().stream()
          .filter(peer -> peer.machine().equals(machine) && Machine.isRunning(peer.pid()))
          .forEach(peer -> inSight.add(peer.jvm()));
    }
    context.scheduleOnce(JOIN_DELAY, context.getSelf(), new Join());
    context.scheduleOnce(TICK, context.getSelf(), new Tick());
  }

  private void admit(Contact contact) {
    if (dead.contains(contact.jvm()) || live.put(contact.jvm(), contact) != null) {
      return;
    }
    if (contact.machine().equals(machine)) {
      lookout.watch(contact.jvm(), contact.pid());
    }
    if (cluster == null || !cluster.has(contact.jvm())) {
      joinDeadlines.put(
          contact.jvm(),
          System.nanoTime() + spec.settings().duration(Setting.JOIN_TIMEOUT).toNanos());
    }
  }

  private void join() {
    if (cluster != null && !cluster.has(spec.jvm())) {
      ticksSinceJoin = 0;
      cluster.join(live);
    }
  }

  /**
   * The others may have gone on without a JVM that stood still, and ended since. It must not take
   * that for their death and go on alone, so from then on it needs a majority or another's proof.
   */
  private void noticePause() {
    long now = System.nanoTime();
    if (now - awakeNanos > spec.settings().duration(Setting.SILENCE_TIMEOUT).toNanos() * 2 / 3) {
      inSight.clear();
    }
    awakeNanos = now;
  }

  private void onTick() {
    context.scheduleOnce(TICK, context.getSelf(), new Tick());
    // The first live JVM asks again by itself, and its wait for the silent must run out.
    if (++ticksSinceJoin >= TICKS_PER_JOIN && spec.jvm() != live.firstKey()) {
      join();
    }
    callTheRoll();
    List.copyOf(inSight).forEach(this::lookFor);
    Set<Integer> overdue = new TreeSet<>();
    joinDeadlines.forEach(
        (jvm, deadline) -> {
          if (System.nanoTime() > deadline) {
            overdue.add(jvm);
          }
        });
    // A JVM that is outside the cluster itself sees nobody in it, and can blame only the seed.
    onSilence(overdue.contains(spec.jvm()) ? Set.of(live.firstKey()) : overdue);
    if (arbiter != null) {
      arbiter.tick(System.nanoTime());
    }
  }

  /**
   * Asks the JVMs that this one's cluster lacks, one at a time, to {@link ClusterView#introduce}
   * themselves.
   */
  private void callTheRoll() {
    if (cluster != null
        && cluster.has(spec.jvm())
        && ++ticksAsMember % TICKS_PER_ROLL_CALL == 0
        && !joinDeadlines.isEmpty()) {
      List<Integer> missing = List.copyOf(joinDeadlines.keySet());
      signal(
          missing.get(ticksAsMember / TICKS_PER_ROLL_CALL % missing.size()),
          new MembershipSignal.Missed());
    }
  }

  private void lookFor(int jvm) {
    Contact contact = live.get(jvm);
    if (contact != null && inSight.contains(jvm) && !Machine.isRunning(contact.pid())) {
      coroner.witness(jvm, "died: its process is gone", Audience.EVERYONE);
    }
  }

  private void onKilled(int jvm) {
    if (inSight.contains(jvm)) {
      coroner.witness(jvm, "was killed by signal 9", Audience.EVERYONE);
    }
  }

  private void onHeard(int jvm, MembershipSignal signal) {
    if (signal instanceof MembershipSignal.Missed) {
      Contact asker = live.get(jvm);
      if (asker != null && cluster != null && cluster.has(spec.jvm())) {
        cluster.introduce(asker);
      }
    } else if (arbiter != null) {
      arbiter.onSignal(jvm, signal);
    }
  }

  @Override
  public void onJoined(int jvm) {
    joinDeadlines.remove(jvm);
    if (dead.contains(jvm) && cluster != null) {
      cluster.down(jvm);
    }
  }

  @Override
  public void onDowned(int jvm) {
    coroner.declare(jvm, "was declared dead");
  }

  private void onDeclared(int jvm) {
    if (jvm == spec.jvm()) {
      onShutOut();
      return;
    }
    dead.add(jvm);
    live.remove(jvm);
    inSight.remove(jvm);
    lookout.forget(jvm);
    joinDeadlines.remove(jvm);
    context.scheduleOnce(DOWN_DELAY, context.getSelf(), new Down(jvm));
    if (arbiter != null) {
      arbiter.onDeath(jvm, System.nanoTime());
    }
    join();
  }

  private void onDown(int jvm) {
    coroner.bury(jvm);
    if (cluster != null) {
      cluster.down(jvm);
    }
  }

  @Override
  public void onSilence(Set<Integer> jvms) {
    Set<Integer> silent = new TreeSet<>(jvms);
    silent.removeIf(jvm -> jvm == spec.jvm() || dead.contains(jvm));
    Overseer overseer = spec.overseer();
    if (!silent.isEmpty() && overseer != null) {
      overseer.silent(silent);
    } else if (!silent.isEmpty() && arbiter != null) {
      arbiter.onSilence(silent, System.nanoTime());
    }
  }

  private void exclude(Set<Integer> jvms) {
    for (int jvm : jvms) {
      coroner.tell(new MembershipSignal.Proof(jvm, SILENT), Audience.EVERYONE);
    }
    jvms.forEach(jvm -> coroner.declare(jvm, SILENT));
  }

  private void lose(Set<Integer> silent) {
    shutOut = true;
    coroner.resign();
    fail.accept(
        "JVM %d is cut off from JVMs %s and is not in the majority, so it ends"
            .formatted(spec.jvm(), silent));
  }

  @Override
  public void onShutOut() {
    shutOut = true;
    coroner.resign();
    fail.accept(
        "the other JVMs of the job have declared JVM %d dead, so it ends".formatted(spec.jvm()));
  }

  /** The launcher, or the end of the job's only run, tells those that this JVM has no link to. */
  private void sayGoodbye() {
    boolean once = driver.lockedGet(() -> driver.engine().runs().wasOnce());
    coroner.tell(
        new MembershipSignal.Goodbye(),
        spec.overseer() == null && !once ? Audience.EVERYONE : Audience.LINKED);
  }

  private void signal(int jvm, MembershipSignal signal) {
    if (jvm != spec.jvm()) {
      driver.locked(() -> driver.engine().signal(jvm, signal));
    }
  }
}
