package io.muster.actors.cluster;

import io.muster.actors.system.ActorSystems;
import io.muster.actors.system.ClusterSpec;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.MemberStatus;
import org.apache.pekko.remote.artery.ThisActorSystemQuarantinedEvent;
import org.jspecify.annotations.Nullable;

/**
 * One member of the job's Pekko Cluster. It joins, reports the members that have fallen silent, and
 * downs those that Muster has given up. It judges nobody itself.
 *
 * <p>A cluster takes seconds to form, and a member whose sponsor dies at the wrong moment never
 * gets in. So two members probe each other's {@link ContactPoint} until both are up.
 */
public final class MemberActor {
  private static final long LONGEST_TICK_MILLIS = 1000;

  public sealed interface Command {}

  /** Members that should be in the cluster. This one may be among them. */
  public record Add(List<Peer> peers) implements Command {}

  /** That member is dead, or has left. The listener hears of its removal. */
  public record Down(int index) implements Command {}

  private record RemotingStarted(ActorSystem<?> system) implements Command {}

  private record RemotingFailed(Throwable cause) implements Command {}

  private record FromCluster(Object event) implements Command {}

  private record Probed(Peer peer, @Nullable Integer clusterPort) implements Command {}

  private record Tick() implements Command {}

  /** Hears, on the actor's thread, what the cluster means for the job. */
  public interface Listener {
    /** These have been silent for about the silence timeout. Repeated while it lasts. */
    void onSilence(Set<Integer> members);

    /** That member is out of the cluster for good. It may be said more than once. */
    void onRemoved(int member);

    /** These do not answer now, and may yet again. Said whenever the set changes. */
    default void onUnreachable(Set<Integer> members) {}

    /** The others have given this member up. Nothing follows. */
    void onShutOut();
  }

  private final ActorContext<Command> context;
  private final ClusterSpec spec;
  private final ContactPoint contactPoint;
  private final Listener listener;
  private final ProbeSchedule probes;
  private final long tickMillis;
  private final SortedMap<Integer, Peer> live = new TreeMap<>();
  private final BitSet gone = new BitSet();
  private final Map<Integer, Member> members = new HashMap<>();
  private final Set<Integer> up = new HashSet<>();
  private final Set<Integer> unreachable = new HashSet<>();

  /** The members that say they are in a cluster, and where. */
  private final SortedMap<Integer, Address> seeds = new TreeMap<>();

  private @Nullable Cluster cluster;
  private @Nullable Integer sponsor;
  private long stableMillis;
  private Set<Integer> reported = Set.of();

  private MemberActor(
      ActorContext<Command> context,
      ClusterSpec spec,
      ContactPoint contactPoint,
      Listener listener) {
    this.context = context;
    this.spec = spec;
    this.contactPoint = contactPoint;
    this.listener = listener;
    long silenceMillis = spec.silence().toMillis();
    probes = new ProbeSchedule(spec.index(), silenceMillis);
    tickMillis = Math.max(1, Math.min(LONGEST_TICK_MILLIS, silenceMillis / 10));
  }

  /**
   * {@code remoting} gives the clustered system, which need not be the one that runs this actor.
   */
  public static Behavior<Command> create(
      ClusterSpec spec,
      ContactPoint contactPoint,
      CompletionStage<ActorSystem<?>> remoting,
      Listener listener) {
    return Behaviors.setup(
        context ->
            Behaviors.withTimers(
                timers -> {
                  MemberActor member = new MemberActor(context, spec, contactPoint, listener);
                  context.pipeToSelf(
                      remoting,
                      (system, cause) ->
                          cause == null ? new RemotingStarted(system) : new RemotingFailed(cause));
                  timers.startTimerWithFixedDelay(new Tick(), Duration.ofMillis(member.tickMillis));
                  return member.running();
                }));
  }

  private Behavior<Command> running() {
    return Behaviors.receive(Command.class)
        .onMessage(Add.class, this::onAdd)
        .onMessage(Down.class, this::onDown)
        .onMessage(RemotingStarted.class, this::onRemotingStarted)
        .onMessage(
            RemotingFailed.class,
            failed -> {
              throw new IllegalStateException("Pekko's remoting could not start", failed.cause());
            })
        .onMessage(FromCluster.class, from -> onClusterEvent(from.event()))
        .onMessage(Probed.class, this::onProbed)
        .onMessage(Tick.class, tick -> onTick())
        .build();
  }

  private Behavior<Command> onAdd(Add add) {
    for (Peer peer : add.peers()) {
      int index = peer.index();
      if (!gone.get(index)
          && live.put(index, peer) == null
          && index != spec.index()
          && !isWatched(index)) {
        probes.add(index);
      }
    }
    probe(0);
    return join();
  }

  private Behavior<Command> onDown(Down down) {
    forget(down.index());
    Member member = members.get(down.index());
    if (member != null && cluster != null) {
      cluster.down(member.address());
    } else {
      listener.onRemoved(down.index());
    }
    return join();
  }

  private void forget(int index) {
    gone.set(index);
    up.remove(index);
    live.remove(index);
    seeds.remove(index);
    unreachable.remove(index);
    probes.remove(index);
  }

  private Behavior<Command> onRemotingStarted(RemotingStarted started) {
    var system = started.system().classicSystem();
    var subscriber = Adapter.toClassic(context.messageAdapter(Object.class, FromCluster::new));
    cluster = Cluster.get(system);
    cluster.subscribe(
        subscriber,
        ClusterEvent.initialStateAsEvents(),
        ClusterEvent.MemberEvent.class,
        ClusterEvent.ReachabilityEvent.class,
        ClusterEvent.getClusterShuttingDownInstance().getClass());
    system.getEventStream().subscribe(subscriber, ThisActorSystemQuarantinedEvent.class);
    return join();
  }

  /**
   * Joins through a member that is in a cluster. If none is known, the lowest live one founds it.
   */
  private Behavior<Command> join() {
    if (cluster == null
        || members.containsKey(spec.index())
        || (sponsor != null && !gone.get(sponsor))) {
      return Behaviors.same();
    }
    if (!seeds.isEmpty()) {
      sponsor = seeds.firstKey();
      cluster.join(seeds.get(sponsor));
    } else if (!live.isEmpty() && live.firstKey() == spec.index()) {
      sponsor = spec.index();
      cluster.join(cluster.selfAddress());
    }
    return Behaviors.same();
  }

  private Behavior<Command> onClusterEvent(Object event) {
    if (event instanceof ClusterEvent.MemberEvent change) {
      return onMember(change.member());
    } else if (event instanceof ClusterEvent.UnreachableMember lost) {
      int index = indexOf(lost.member());
      stableMillis = !gone.get(index) && unreachable.add(index) ? 0 : stableMillis;
    } else if (event instanceof ClusterEvent.ReachableMember found) {
      stableMillis = unreachable.remove(indexOf(found.member())) ? 0 : stableMillis;
    } else {
      // A node that shuts down goes on to announce everyone's removal, which must not be believed.
      return shutOut();
    }
    return Behaviors.same();
  }

  private Behavior<Command> onMember(Member member) {
    int index = indexOf(member);
    MemberStatus status = member.status();
    if (status.equals(MemberStatus.down()) || status.equals(MemberStatus.removed())) {
      if (index == spec.index()) {
        return shutOut();
      }
      members.remove(index);
      forget(index);
      listener.onRemoved(index);
      return Behaviors.same();
    }
    members.put(index, member);
    if (index == spec.index()) {
      contactPoint.advertise(member.address().getPort().orElseThrow());
    } else if (gone.get(index)) {
      Objects.requireNonNull(cluster).down(member.address());
    }
    if (status.equals(MemberStatus.up()) && up.add(index)) {
      up.stream().filter(this::isWatched).forEach(probes::remove);
    }
    return Behaviors.same();
  }

  private boolean isWatched(int index) {
    return up.contains(index) && up.contains(spec.index());
  }

  private Behavior<Command> shutOut() {
    listener.onShutOut();
    return Behaviors.ignore();
  }

  private Behavior<Command> onProbed(Probed probed) {
    Peer peer = probed.peer();
    Integer port = probed.clusterPort();
    probes.onProbeEnded(peer.index(), port != null);
    if (port != null && port != ContactPoint.NOT_JOINED && !gone.get(peer.index())) {
      seeds.put(peer.index(), ActorSystems.addressOf(peer.address(), port));
    }
    return join();
  }

  /**
   * Unreachable members are reported once they have stopped changing, so as to be judged together.
   */
  private Behavior<Command> onTick() {
    probe(tickMillis);
    Set<Integer> suspect = probes.silent(spec.silence().toMillis() / 3);
    unreachable.stream().filter(this::isWatched).forEach(suspect::add);
    if (!suspect.equals(reported)) {
      reported = suspect;
      listener.onUnreachable(suspect);
    }
    Set<Integer> silent = probes.silent(tickMillis);
    stableMillis += tickMillis;
    if (stableMillis >= spec.silence().toMillis() / 5) {
      unreachable.stream().filter(this::isWatched).forEach(silent::add);
    }
    if (!silent.isEmpty()) {
      listener.onSilence(silent);
    }
    return Behaviors.same();
  }

  private void probe(long elapsedMillis) {
    for (int index : probes.tick(elapsedMillis)) {
      Peer peer = Objects.requireNonNull(live.get(index));
      context.pipeToSelf(contactPoint.probe(peer), (port, failure) -> new Probed(peer, port));
    }
  }

  private static int indexOf(Member member) {
    for (String role : member.getRoles()) {
      if (role.startsWith(ClusterSpec.ROLE_PREFIX)) {
        return Integer.parseInt(role.substring(ClusterSpec.ROLE_PREFIX.length()));
      }
    }
    throw new IllegalStateException(member + " has no index");
  }
}
