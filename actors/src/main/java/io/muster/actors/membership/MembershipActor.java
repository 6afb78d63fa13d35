package io.muster.actors.membership;

import io.muster.actors.link.TransportActor;
import io.muster.actors.membership.PeerNotifier.Audience;
import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.LauncherPort;
import io.muster.actors.spec.Layer;
import io.muster.actors.spec.NodeSpec;
import io.muster.runtime.group.Death;
import io.muster.runtime.membership.MembershipMessage;
import io.muster.runtime.settings.Setting;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.ChildFailed;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code membership} layer: the only place that declares a JVM dead, once and for ever. The
 * engine then sends a notice to each rank's actor.
 *
 * <p>Every source of death ends in {@link #declareDead}. There are three kinds. The first is proof
 * that a process has ended, which comes from the host's agent, from a peer, or from the {@link
 * ProcessWatch} on this machine. The second is the cluster's removal of a member, which {@link
 * MemberActor} reports. The third, only without a launcher, is a {@link CrashVote} on a closed
 * port.
 *
 * <p>Silence alone is no death. Under a launcher, this actor passes silence on to the launcher,
 * which decides. Without one the cluster decides, and the JVM that reaches a verdict also sends it
 * to the others over the links, which is faster than the gossip.
 */
public final class MembershipActor {
  private static final Duration LONGEST_TICK = Duration.ofMillis(500);
  private static final int MAX_NAMED = 16;
  private static final String SILENT = "stopped answering";

  public sealed interface Command {}

  /** The job has formed. The engine has been told of the founders already. */
  public record Begin(Contact self, List<Contact> founders) implements Command {}

  public record Admit(Contact joiner) implements Command {}

  /**
   * Proof of a death. {@code how} completes a sentence that begins with a rank's name, as in "was
   * killed by signal 9".
   */
  public record Dead(int jvm, String how) implements Command {}

  /** That JVM has left by its own choice, and waits for its links to be closed. */
  public record Left(int jvm) implements Command {}

  public record LinkDown(int jvm, boolean overdue) implements Command {}

  /** A peer's verdict, or its part in a {@link CrashVote}. */
  public record Heard(int jvm, MembershipMessage message) implements Command {}

  /** An action that this actor runs in its own turn, for another thread or for later. */
  private record Deferred(Runnable action) implements Command {}

  private record Stop() implements Command {}

  /** How a JVM went. */
  private enum Exit {
    LEFT,
    ENDED,
    /** It may still be running. */
    EVICTED
  }

  /** This JVM's node, as its membership sees it. */
  public interface Host {
    void tell(TransportActor.Command command);

    /** Call it under the lock. */
    String addressOf(int jvm);

    /** This JVM is up in the cluster. It may be called more than once. */
    void onUp();

    /** Ends this JVM's part in the job. */
    void fail(String why);
  }

  private final ActorContext<Command> context;
  private final ActorRef<Command> self;
  private final NodeSpec spec;
  private final ProgressEngine driver;
  private final @Nullable ClusterMember clusterMember;
  private final Host host;
  private final ProcessWatch processes;
  private final PeerNotifier peers;
  private final CrashVote crashVote;
  private final Map<Integer, Contact> contacts = new HashMap<>();
  private final BitSet gone = new BitSet();
  private String machine = "";
  private @Nullable ActorRef<MemberActor.Command> member;
  private @Nullable StandInResolver standIn;
  private boolean shutOut;

  private MembershipActor(
      ActorContext<Command> context,
      NodeSpec spec,
      ProgressEngine driver,
      @Nullable ClusterMember clusterMember,
      Host host) {
    this.context = context;
    this.self = context.getSelf();
    this.spec = spec;
    this.driver = driver;
    this.clusterMember = clusterMember;
    this.host = host;
    peers = new PeerNotifier(driver, spec.launcherPort() != null);
    processes = new ProcessWatch(silence());
    crashVote = new CrashVote(spec.jvm(), new VoteHost());
  }

  /**
   * Returns the layer.
   *
   * @param clusterMember null unless this JVM is its own agent
   */
  public static Layer<Command> layer(
      NodeSpec spec, ProgressEngine driver, @Nullable ClusterMember clusterMember, Host host) {
    return new Layer<>(
        "membership",
        new Stop(),
        context ->
            Behaviors.receive(Command.class)
                .onAnyMessage(new MembershipActor(context, spec, driver, clusterMember, host)::on)
                .onSignal(
                    ChildFailed.class,
                    failed -> {
                      throw new IllegalStateException(
                          "the cluster member failed", failed.getCause());
                    })
                .build());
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
    } else if (command instanceof Dead dead) {
      declareDead(dead.jvm(), dead.how(), Exit.ENDED, Audience.NOBODY);
    } else if (command instanceof Left left) {
      remove(Death.ofJvm(left.jvm(), "has left the job"), Exit.LEFT, Audience.NOBODY);
    } else if (command instanceof LinkDown down && !gone.get(down.jvm())) {
      onLinkDown(down.jvm(), down.overdue());
    } else if (command instanceof Heard heard) {
      onHeard(heard.jvm(), heard.message());
    } else if (command instanceof Deferred deferred) {
      deferred.action().run();
    }
    return Behaviors.same();
  }

  private void later(Runnable action) {
    self.tell(new Deferred(action));
  }

  /** Tells whether this JVM is a member of a cluster that decides for itself who goes. */
  private boolean resolves() {
    return member != null && spec.launcherPort() == null;
  }

  private void onBegin(Begin begin) {
    if (spec.peering() == null) {
      return;
    }
    machine = begin.self().machine();
    if (clusterMember != null) {
      member = context.spawn(clusterMember.behavior(new ClusterEvents()), "member");
      context.watch(member);
    } else if (spec.launcherPort() == null) {
      standIn = new StandInResolver(spec.jvm(), silence());
    }
    watch(begin.founders());
    watch(List.of(begin.self()));
    if (spec.launcherPort() == null) {
      later(this::onTick);
    }
  }

  private void onTick() {
    StandInResolver resolver = standIn;
    context.scheduleOnce(
        resolver != null
            ? resolver.period()
            : Collections.min(List.of(LONGEST_TICK, silence().dividedBy(20))),
        self,
        new Deferred(this::onTick));
    lookForExits();
    if (resolver != null) {
      driver.lockedGet(() -> resolver.tick(driver.engine().roster())).ifPresent(this::act);
    }
  }

  private final class ClusterEvents implements MemberActor.Listener {
    @Override
    public void onSilence(Set<Integer> jvms) {
      later(() -> reportSilence(jvms));
    }

    @Override
    public void onRemoved(int jvm) {
      later(() -> declareDead(jvm, "was removed from the cluster", Exit.EVICTED, Audience.NOBODY));
    }

    @Override
    public void onUnreachable(Set<Integer> jvms) {
      later(() -> driver.locked(() -> driver.engine().roster().setUnreachable(jvms)));
    }

    @Override
    public void onElectorate(Electorate electorate) {
      later(
          () -> {
            crashVote.onElectorate(electorate);
            if (electorate.voters().contains(spec.jvm())) {
              host.onUp();
            }
          });
    }

    @Override
    public void onVerdict(MajorityRule.Verdict verdict) {
      later(() -> act(verdict));
    }

    @Override
    public void onShutOut() {
      later(() -> onEvicted("could not be reached"));
    }
  }

  private final class VoteHost implements CrashVote.Host {
    @Override
    public void check(int jvm) {
      var unused =
          PortCheck.mayBeOpen(Objects.requireNonNull(contacts.get(jvm)))
              .thenAccept(open -> later(() -> crashVote.onChecked(jvm, open, System.nanoTime())));
    }

    @Override
    public void send(int jvm, MembershipMessage message) {
      if (!gone.get(jvm)) {
        peers.send(jvm, message);
      }
    }

    @Override
    public void evict(int jvm, Set<Integer> witnesses) {
      announce(jvm, "died: its port is closed to JVMs " + new TreeSet<>(witnesses));
    }
  }

  private void watch(List<Contact> joiners) {
    for (Contact contact : joiners) {
      if (spec.launcherPort() == null && contact.jvm() != spec.jvm() && !gone.get(contact.jvm())) {
        contacts.put(contact.jvm(), contact);
        if (contact.machine().equals(machine)) {
          processes.watch(contact);
        }
      }
    }
    if (member != null) {
      member.tell(
          new MemberActor.Add(
              joiners.stream()
                  .map(each -> new Peer(each.jvm(), each.address(), each.contactPort()))
                  .toList()));
    }
  }

  private void onLinkDown(int jvm, boolean overdue) {
    lookForExits();
    if (resolves() && contacts.containsKey(jvm)) {
      crashVote.check(jvm);
    }
    if (overdue && standIn != null) {
      standIn.onSilence(jvm);
    } else if (overdue && resolves()) {
      Objects.requireNonNull(member).tell(new MemberActor.Complain(jvm));
    } else if (overdue) {
      reportSilence(Set.of(jvm));
    }
  }

  private void onHeard(int source, MembershipMessage message) {
    if (gone.get(source)) {
      return;
    } else if (message instanceof MembershipMessage.Evicted evicted) {
      declareDead(evicted.jvm(), evicted.how(), Exit.EVICTED, Audience.NOBODY);
    } else if (message instanceof MembershipMessage.CheckPort ask
        && contacts.containsKey(ask.jvm())) {
      crashVote.check(ask.jvm());
    } else if (message instanceof MembershipMessage.PortClosed closed
        && contacts.containsKey(closed.jvm())) {
      crashVote.onPortClosed(source, closed.jvm(), System.nanoTime());
    }
  }

  private void lookForExits() {
    for (int jvm : processes.ended()) {
      declareDead(jvm, "died: its process is gone", Exit.ENDED, Audience.EVERYONE);
    }
  }

  private void reportSilence(Set<Integer> jvms) {
    Set<Integer> silent = new TreeSet<>(jvms);
    silent.removeIf(jvm -> jvm == spec.jvm() || gone.get(jvm));
    LauncherPort launcherPort = spec.launcherPort();
    if (!silent.isEmpty() && launcherPort != null) {
      launcherPort.silent(silent);
    } else if (resolves()) {
      // No majority is needed, since a JVM that has not joined the cluster cannot go on.
      silent.forEach(jvm -> announce(jvm, SILENT + " before it had joined"));
    }
  }

  private void act(MajorityRule.Verdict verdict) {
    if (verdict instanceof MajorityRule.Evict evict) {
      evict.members().forEach(jvm -> announce(jvm, SILENT));
    } else if (verdict instanceof MajorityRule.Leave leave) {
      // Whoever can still hear this JVM would take a mere goodbye for a planned one.
      peers.tell(
          new MembershipMessage.Proof(spec.jvm(), "was cut off from " + name(leave.unreachable())),
          resolves() ? Audience.EVERYONE : Audience.NOBODY);
      leave(
          "%s is cut off from %s and is not in the majority, so it ends"
              .formatted(name(List.of(spec.jvm())), name(leave.unreachable())));
    }
  }

  /** The evicted JVM is told too, so that it can say why if it is still there to hear. */
  private void announce(int jvm, String how) {
    if (!gone.get(jvm)) {
      peers.tell(new MembershipMessage.Evicted(jvm, how), Audience.EVERYONE);
      declareDead(jvm, how, Exit.EVICTED, Audience.NOBODY);
    }
  }

  /**
   * First takes what has arrived from that JVM, so that a goodbye still in the link comes first.
   */
  private void declareDead(int jvm, String how, Exit exit, Audience audience) {
    if (jvm == spec.jvm()) {
      onEvicted(how);
    } else if (!gone.get(jvm)) {
      host.tell(new TransportActor.Departed(jvm));
      driver.locked(() -> driver.engine().transport().closeLink(jvm));
      later(() -> remove(Death.ofJvm(jvm, how), exit, audience));
    }
  }

  private void remove(Death death, Exit exit, Audience audience) {
    int jvm = death.jvm();
    if (gone.get(jvm)) {
      return;
    }
    gone.set(jvm);
    boolean logged = resolves() && exit != Exit.LEFT && contacts.containsKey(jvm);
    String subject = logged ? name(List.of(jvm)) : "";
    driver.locked(() -> driver.engine().markFailed(death, exit == Exit.LEFT));
    if (logged) {
      log("%s %s; the job goes on with %s".formatted(subject, death.how(), name(live())));
    }
    peers.tell(new MembershipMessage.Proof(jvm, death.how()), audience);
    host.tell(new TransportActor.Close(jvm));
    contacts.remove(jvm);
    processes.forget(jvm);
    crashVote.forget(jvm);
    if (member != null) {
      member.tell(exit == Exit.EVICTED ? new MemberActor.Evict(jvm) : new MemberActor.Down(jvm));
    }
  }

  private void onEvicted(String how) {
    leave(
        "the other JVMs of the job have declared JVM %s dead, so it ends; their verdict is that %s %s"
            .formatted(spec.jvm(), name(List.of(spec.jvm())), how));
  }

  private void leave(String why) {
    shutOut = true;
    if (resolves()) {
      log("%s; its job had %s".formatted(why, name(live())));
    }
    host.fail(why);
  }

  private void log(String message) {
    driver.locked(() -> driver.engine().host().warn(message));
  }

  private List<Integer> live() {
    return driver.lockedGet(() -> driver.engine().roster().live());
  }

  /** Returns, say, "JVM 0 at a:7700, JVM 2 at c:7700". */
  private String name(Collection<Integer> jvms) {
    int more = jvms.size() - MAX_NAMED;
    return driver.lockedGet(
            () ->
                jvms.stream()
                    .limit(MAX_NAMED)
                    .map(jvm -> "JVM %s at %s".formatted(jvm, host.addressOf(jvm)))
                    .collect(Collectors.joining(", ")))
        + (more > 0 ? " and " + more + " more" : "");
  }

  private Duration silence() {
    return spec.settings().duration(Setting.SILENCE_TIMEOUT);
  }
}
