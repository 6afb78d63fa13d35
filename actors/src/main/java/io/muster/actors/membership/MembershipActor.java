package io.muster.actors.membership;

import io.muster.actors.cluster.ClusterMember;
import io.muster.actors.cluster.MemberActor;
import io.muster.actors.cluster.Peer;
import io.muster.actors.link.TransportActor;
import io.muster.actors.membership.PeerNotifier.Audience;
import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.LauncherPort;
import io.muster.actors.spec.Layer;
import io.muster.actors.spec.NodeSpec;
import io.muster.runtime.group.Death;
import io.muster.runtime.recovery.MembershipMessage;
import io.muster.runtime.settings.Setting;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.ChildFailed;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code membership} layer: the only place that declares a JVM dead, once and for ever. The
 * engine then sends a notice to each rank's actor.
 *
 * <p>It acts on proof, which comes from the host's agent, from a peer, from a process on this
 * machine or from the cluster. Mere silence goes to the launcher, or to the {@link QuorumTimer},
 * first.
 */
public final class MembershipActor {
  private static final Duration LONGEST_TICK = Duration.ofMillis(500);
  private static final String SILENT = "stopped answering";

  public sealed interface Command {}

  /** The engine knows these JVMs already. */
  public record Begin(Contact self, List<Contact> founders) implements Command {}

  public record Admit(Contact joiner) implements Command {}

  /** Proof of a death. {@code how} reads on from a rank's name, as in "was killed by signal 9". */
  public record Dead(int jvm, String how) implements Command {}

  /** That JVM has left by its own choice, and waits for its links to be closed. */
  public record Left(int jvm) implements Command {}

  public record LinkDown(int jvm, boolean overdue) implements Command {}

  /** A peer's part in a vote on silence. */
  public record Heard(int jvm, MembershipMessage message) implements Command {}

  private record Killed(int jvm) implements Command {}

  private record Silent(Set<Integer> jvms) implements Command {}

  private record Unreachable(Set<Integer> jvms) implements Command {}

  private record Drained(Death death, Audience audience) implements Command {}

  private record Tick() implements Command {}

  private record Stop() implements Command {}

  private final ActorContext<Command> context;
  private final NodeSpec spec;
  private final ProgressEngine driver;
  private final Consumer<TransportActor.Command> transport;
  private final @Nullable ClusterMember clusterMember;
  private final Consumer<String> fail;
  private final ProcessWatch processes;
  private final PeerNotifier peers;
  private final BitSet gone = new BitSet();
  private String machine = "";
  private @Nullable ActorRef<MemberActor.Command> member;
  private @Nullable QuorumTimer quorumTimer;
  private boolean shutOut;

  private MembershipActor(
      ActorContext<Command> context,
      NodeSpec spec,
      ProgressEngine driver,
      Consumer<TransportActor.Command> transport,
      @Nullable ClusterMember clusterMember,
      Consumer<String> fail) {
    this.context = context;
    this.spec = spec;
    this.driver = driver;
    this.transport = transport;
    this.clusterMember = clusterMember;
    this.fail = fail;
    peers = new PeerNotifier(driver, spec.launcherPort() != null);
    ActorRef<Command> self = context.getSelf();
    processes = new ProcessWatch(silence(), jvm -> self.tell(new Killed(jvm)));
  }

  /**
   * Returns the layer.
   *
   * @param clusterMember null unless this JVM is its own agent
   * @param fail ends this JVM's part in the job, with the reason
   */
  public static Layer<Command> layer(
      NodeSpec spec,
      ProgressEngine driver,
      Consumer<TransportActor.Command> transport,
      @Nullable ClusterMember clusterMember,
      Consumer<String> fail) {
    return new Layer<>(
        "membership",
        new Stop(),
        context -> {
          MembershipActor membership =
              new MembershipActor(context, spec, driver, transport, clusterMember, fail);
          return Behaviors.receive(Command.class)
              .onAnyMessage(membership::on)
              .onSignal(
                  ChildFailed.class,
                  failed -> {
                    throw new IllegalStateException("the cluster member failed", failed.getCause());
                  })
              .onSignal(PostStop.class, stopped -> membership.onStopped())
              .build();
        });
  }

  private Behavior<Command> on(Command command) {
    if (command instanceof Stop) {
      peers.sayGoodbye();
      return Behaviors.stopped();
    } else if (shutOut) {
      // A JVM that is out of the job must not give the others up and go on alone.
      return Behaviors.same();
    } else if (command instanceof Begin begin) {
      onBegin(begin);
    } else if (command instanceof Admit admit) {
      watch(List.of(admit.joiner()));
      if (quorumTimer != null && !gone.get(admit.joiner().jvm())) {
        quorumTimer.add(admit.joiner().jvm());
      }
    } else if (command instanceof Dead dead) {
      declareDead(dead.jvm(), dead.how(), Audience.NOBODY);
    } else if (command instanceof Drained drained) {
      remove(drained.death(), false, drained.audience());
    } else if (command instanceof Left left) {
      remove(Death.ofJvm(left.jvm(), "has left the job"), true, Audience.NOBODY);
    } else if (command instanceof Killed killed) {
      onKilled(killed.jvm());
    } else if (command instanceof LinkDown down) {
      lookForExits();
      onSilence(down.overdue() ? Set.of(down.jvm()) : Set.of());
    } else if (command instanceof Unreachable unreachable) {
      driver.locked(() -> driver.engine().roster().setUnreachable(unreachable.jvms()));
    } else if (command instanceof Silent silent) {
      onSilence(silent.jvms());
    } else if (command instanceof Heard heard && quorumTimer != null) {
      quorumTimer.onMessage(heard.jvm(), heard.message());
    } else if (command instanceof Tick && quorumTimer != null) {
      context.scheduleOnce(tick(), context.getSelf(), command);
      lookForExits();
      countVotes(quorumTimer);
    }
    return Behaviors.same();
  }

  /** Under the lock, so that no verdict is reached without a voter whom this JVM has let in. */
  private void countVotes(QuorumTimer votes) {
    driver.locked(
        () -> {
          driver.engine().roster().entries().keySet().forEach(votes::add);
          votes.tick(System.nanoTime());
        });
  }

  private Behavior<Command> onStopped() {
    processes.forgetAll();
    return Behaviors.same();
  }

  private void onBegin(Begin begin) {
    if (spec.peering() == null) {
      return;
    }
    machine = begin.self().machine();
    if (clusterMember != null) {
      member =
          context.spawn(
              clusterMember.behavior(new ClusterEvents(context.getSelf(), spec.jvm())), "member");
      context.watch(member);
    }
    watch(begin.founders());
    watch(List.of(begin.self()));
    driver.onStall(processes::lookForKills);
    if (spec.launcherPort() == null) {
      Set<Integer> jvms = begin.founders().stream().map(Contact::jvm).collect(Collectors.toSet());
      quorumTimer =
          new QuorumTimer(spec.jvm(), jvms, silence(), peers::send, this::exclude, this::onCutOff);
      context.getSelf().tell(new Tick());
    }
  }

  private record ClusterEvents(ActorRef<Command> membership, int self)
      implements MemberActor.Listener {
    @Override
    public void onSilence(Set<Integer> jvms) {
      membership.tell(new Silent(jvms));
    }

    @Override
    public void onRemoved(int jvm) {
      membership.tell(new Dead(jvm, "was declared dead"));
    }

    @Override
    public void onUnreachable(Set<Integer> jvms) {
      membership.tell(new Unreachable(jvms));
    }

    @Override
    public void onShutOut() {
      onRemoved(self);
    }
  }

  private void watch(List<Contact> contacts) {
    for (Contact contact : contacts) {
      if (contact.jvm() != spec.jvm()
          && contact.machine().equals(machine)
          && !gone.get(contact.jvm())) {
        processes.watch(contact);
      }
    }
    if (member != null) {
      member.tell(
          new MemberActor.Add(
              contacts.stream()
                  .map(each -> new Peer(each.jvm(), each.address(), each.contactPort()))
                  .toList()));
    }
  }

  private void onKilled(int jvm) {
    if (spec.launcherPort() != null) {
      // A launcher ends every JVM that the job goes on without, and prints why.
      declareDead(jvm, "died", Audience.LINKED);
    } else if (processes.inSight().contains(jvm)) {
      declareDead(jvm, "was killed by signal 9", Audience.EVERYONE);
    }
  }

  private void lookForExits() {
    for (int jvm : spec.launcherPort() == null ? processes.inSight() : Set.<Integer>of()) {
      if (processes.hasEnded(jvm)) {
        declareDead(jvm, "died: its process is gone", Audience.EVERYONE);
      }
    }
  }

  /**
   * First takes what has arrived from that JVM, so that a goodbye still in the link comes first.
   */
  private void declareDead(int jvm, String how, Audience audience) {
    if (jvm == spec.jvm()) {
      leave("the other JVMs of the job have declared JVM %d dead, so it ends".formatted(jvm));
    } else if (!gone.get(jvm)) {
      transport.accept(new TransportActor.Departed(jvm));
      driver.locked(() -> driver.engine().transport().closeLink(jvm));
      context.getSelf().tell(new Drained(Death.ofJvm(jvm, how), audience));
    }
  }

  private void remove(Death death, boolean orderly, Audience audience) {
    int jvm = death.jvm();
    if (gone.get(jvm)) {
      return;
    }
    gone.set(jvm);
    driver.locked(() -> driver.engine().markFailed(death, orderly));
    peers.tell(new MembershipMessage.Proof(jvm, death.how()), audience);
    transport.accept(new TransportActor.Close(jvm));
    processes.forget(jvm);
    if (member != null) {
      member.tell(new MemberActor.Down(jvm));
    }
    if (quorumTimer != null) {
      quorumTimer.onDeath(jvm, System.nanoTime());
    }
  }

  private void onSilence(Set<Integer> jvms) {
    Set<Integer> silent = new TreeSet<>(jvms);
    silent.removeIf(jvm -> jvm == spec.jvm() || gone.get(jvm));
    LauncherPort launcherPort = spec.launcherPort();
    if (!silent.isEmpty() && launcherPort != null) {
      launcherPort.silent(silent);
    } else if (!silent.isEmpty() && quorumTimer != null) {
      quorumTimer.onSilence(silent, System.nanoTime());
    }
  }

  private void exclude(Set<Integer> jvms) {
    jvms.forEach(jvm -> peers.tell(new MembershipMessage.Proof(jvm, SILENT), Audience.EVERYONE));
    jvms.forEach(jvm -> declareDead(jvm, SILENT, Audience.NOBODY));
  }

  private void onCutOff(Set<Integer> silent) {
    leave(
        "JVM %d is cut off from JVMs %s and is not in the majority, so it ends"
            .formatted(spec.jvm(), silent));
  }

  private void leave(String why) {
    shutOut = true;
    fail.accept(why);
  }

  /** Well under the fifth of the timeout by which the loser of a vote gives up first. */
  private Duration tick() {
    return Collections.min(List.of(LONGEST_TICK, silence().dividedBy(20)));
  }

  private Duration silence() {
    return spec.settings().duration(Setting.SILENCE_TIMEOUT);
  }
}
