package io.muster.actors.membership;

import io.muster.actors.system.ActorSystems;
import io.muster.actors.system.ClusterSpec;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.TimerScheduler;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.InternalClusterAction;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.remote.UniqueAddress;
import org.apache.pekko.remote.artery.QuarantinedEvent;
import org.apache.pekko.remote.artery.ThisActorSystemQuarantinedEvent;
import org.jspecify.annotations.Nullable;

/**
 * One member of the job's Pekko Cluster. It joins as {@link Joining} says, downs the members that
 * Muster knows to be gone, and passes the cluster's events on. Under a launcher it also reports the
 * members that have fallen silent; without one, {@link MajorityDowning} judges those.
 */
public final class MemberActor {
  private static final long LONGEST_TICK_MILLIS = 1000;

  public sealed interface Command {}

  /** Members that should be in the cluster. This one may be among them. */
  public record Add(List<Peer> peers) implements Command {}

  /** That member has ended, or has left. The listener hears of its removal. */
  public record Down(int index) implements Command {}

  /** Like {@link Down}, for a member that may still be running. */
  public record Evict(int index) implements Command {}

  /** That member counts as unreachable from this one for good, whatever its heartbeats say. */
  public record Complain(int index) implements Command {}

  private record RemotingStarted(ActorSystem<?> system) implements Command {}

  private record RemotingFailed(Throwable cause) implements Command {}

  private record FromCluster(Object event) implements Command {}

  private record Answered(Peer peer, @Nullable Integer clusterPort) implements Command {}

  private record Called(int index) implements Command {}

  private record Tick() implements Command {}

  private record Hurry() implements Command {}

  /** Hears, on the actor's thread, what the cluster means for the job. */
  public interface Listener {
    /**
     * These members have been silent for about the silence timeout. Repeated while it lasts.
     * Without a launcher, this is said only of members that have not joined the cluster.
     */
    void onSilence(Set<Integer> members);

    /** That member is out of the cluster for good. It may be called more than once for a member. */
    void onRemoved(int member);

    /** These members do not answer now, but may recover. It is called whenever the set changes. */
    default void onUnreachable(Set<Integer> members) {}

    default void onElectorate(Electorate electorate) {}

    /** This member's resolver has decided. It is called before the removals that follow from it. */
    default void onVerdict(MajorityRule.Verdict verdict) {}

    /** The other members have removed this one from the job. No further call follows. */
    void onShutOut();
  }

  private final ActorContext<Command> context;
  private final TimerScheduler<Command> timers;
  private final ClusterSpec spec;
  private final ContactPoint contactPoint;
  private final Listener listener;
  private final Joining joining;
  private final long tickMillis;
  private final NavigableMap<Integer, Peer> live = new TreeMap<>();
  private final BitSet gone = new BitSet();
  private final Members members = new Members();
  private final Set<Integer> unreachable = new TreeSet<>();

  /** The members that are down, and that this one has marked as terminated. */
  private final Set<Integer> terminated = new HashSet<>();

  private @Nullable Cluster cluster;
  private long stableMillis;

  private MemberActor(
      ActorContext<Command> context,
      TimerScheduler<Command> timers,
      ClusterSpec spec,
      ContactPoint contactPoint,
      Listener listener) {
    this.context = context;
    this.timers = timers;
    this.spec = spec;
    this.contactPoint = contactPoint;
    this.listener = listener;
    long silenceMillis = spec.silence().toMillis();
    joining = new Joining(spec.index(), silenceMillis);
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
                  MemberActor member =
                      new MemberActor(context, timers, spec, contactPoint, listener);
                  ActorRef<Command> self = context.getSelf();
                  contactPoint.onCall(
                      caller -> {
                        self.tell(new Called(caller));
                        return !member.isGone(caller);
                      });
                  context.pipeToSelf(
                      remoting,
                      (system, cause) ->
                          cause == null ? new RemotingStarted(system) : new RemotingFailed(cause));
                  timers.startTimerWithFixedDelay(new Tick(), Duration.ofMillis(member.tickMillis));
                  return Behaviors.receiveMessage(member::on);
                }));
  }

  private Behavior<Command> on(Command command) {
    if ((command instanceof FromCluster from && isShutOut(from.event()))
        || (command instanceof Answered answer
            && Objects.equals(answer.clusterPort(), ContactPoint.GIVEN_UP)
            && !isGone(answer.peer().index()))) {
      timers.cancelAll();
      listener.onShutOut();
      return Behaviors.ignore();
    } else if (command instanceof FromCluster from) {
      onClusterEvent(from.event());
    } else if (command instanceof Add add) {
      add.peers().stream()
          .filter(peer -> !isGone(peer.index()))
          .forEach(peer -> live.put(peer.index(), peer));
      join();
    } else if (command instanceof Down down) {
      onEnded(new Members.Ended(down.index()));
      down(down.index());
    } else if (command instanceof Evict evict) {
      down(evict.index());
    } else if (command instanceof Complain complain) {
      markTerminated(complain.index());
    } else if (command instanceof RemotingStarted started) {
      onRemotingStarted(started.system());
    } else if (command instanceof RemotingFailed failed) {
      throw new IllegalStateException("Pekko's remoting could not start", failed.cause());
    } else if (command instanceof Answered answered) {
      onAnswer(answered.peer(), answered.clusterPort());
    } else if (command instanceof Called called && !isGone(called.index())) {
      joining.onHeard(called.index());
    } else if (command instanceof Tick) {
      onTick();
    } else if (command instanceof Hurry) {
      onHurry();
    }
    return Behaviors.same();
  }

  private void onRemotingStarted(ActorSystem<?> started) {
    var system = started.classicSystem();
    var subscriber = Adapter.toClassic(context.messageAdapter(Object.class, FromCluster::new));
    cluster = Cluster.get(system);
    cluster.subscribe(
        subscriber,
        ClusterEvent.initialStateAsEvents(),
        ClusterEvent.MemberEvent.class,
        ClusterEvent.ReachabilityEvent.class,
        ClusterEvent.getClusterShuttingDownInstance().getClass());
    system.getEventStream().subscribe(subscriber, ThisActorSystemQuarantinedEvent.class);
    system.getEventStream().subscribe(subscriber, MajorityRule.Verdict.class);
    join();
    hurry();
  }

  private boolean hasJoined() {
    return members.get(spec.index()) != null;
  }

  private void join() {
    if (hasJoined()) {
      return;
    }
    foundIfDue();
    for (int index : joining.advisers(live.navigableKeySet())) {
      Peer peer = Objects.requireNonNull(live.get(index));
      if (joining.beginQuestion(index)) {
        context.pipeToSelf(contactPoint.ask(peer), (port, failure) -> new Answered(peer, port));
      }
    }
  }

  private void foundIfDue() {
    if (cluster != null && joining.mayFound(live.navigableKeySet())) {
      cluster.join(cluster.selfAddress());
    }
  }

  /**
   * Joins again at each answer, because the cluster ignores a join for as long as a dead member
   * still has this member's address.
   */
  private void onAnswer(Peer peer, @Nullable Integer port) {
    if (port == null) {
      joining.onNoAnswer(peer.index());
      return;
    }
    joining.onAnswer(peer.index(), port != ContactPoint.NOT_JOINED);
    if (cluster == null || hasJoined() || isGone(peer.index())) {
      return;
    } else if (port == ContactPoint.NOT_JOINED) {
      foundIfDue();
    } else {
      cluster.join(ActorSystems.addressOf(peer.address(), port));
    }
  }

  private void onEnded(Members.Ended ended) {
    members.update(ended);
    if (cluster != null) {
      cluster.system().getEventStream().publish(ended);
      listener.onElectorate(members.electorate());
    }
  }

  private void down(int index) {
    forget(index);
    Member member = members.get(index);
    if (member != null && cluster != null && !Members.isOut(member)) {
      cluster.down(member.address());
    } else {
      listener.onRemoved(index);
    }
    join();
  }

  /** Any thread may call it. */
  private boolean isGone(int index) {
    synchronized (gone) {
      return gone.get(index);
    }
  }

  private void forget(int index) {
    synchronized (gone) {
      gone.set(index);
    }
    joining.forget(index);
    live.remove(index);
    if (unreachable.remove(index)) {
      listener.onUnreachable(Set.copyOf(unreachable));
    }
  }

  /**
   * Makes the cluster count a member as unreachable for good. It reports a quarantine, because no
   * later heartbeat undoes that.
   */
  private void markTerminated(int index) {
    Member member = members.get(index);
    if (cluster != null && member != null) {
      UniqueAddress address = new UniqueAddress(member.address(), member.uniqueAddress().longUid());
      cluster.system().getEventStream().publish(new QuarantinedEvent(address));
    }
  }

  /**
   * Tells whether an event means that this member is out: it was downed or quarantined, or its
   * cluster node is shutting down. A node that shuts down goes on to announce the removal of every
   * member, and those events must not be believed.
   */
  private boolean isShutOut(Object event) {
    return event instanceof ClusterEvent.MemberEvent change
        ? Members.indexOf(change.member()) == spec.index() && Members.isOut(change.member())
        : !(event instanceof ClusterEvent.ReachabilityEvent
            || event instanceof MajorityRule.Verdict);
  }

  private void onClusterEvent(Object event) {
    if (event instanceof ClusterEvent.MemberEvent change) {
      onMember(change.member());
    } else if (event instanceof ClusterEvent.ReachabilityEvent change) {
      int index = Members.indexOf(change.member());
      if (change instanceof ClusterEvent.UnreachableMember
          ? !isGone(index) && unreachable.add(index)
          : unreachable.remove(index)) {
        stableMillis = 0;
        listener.onUnreachable(Set.copyOf(unreachable));
      }
    } else if (event instanceof MajorityRule.Verdict verdict) {
      listener.onVerdict(verdict);
    }
    hurry();
  }

  private void onMember(Member member) {
    int index = Members.indexOf(member);
    members.update(member);
    if (Members.isOut(member)) {
      forget(index);
      terminated.remove(index);
      listener.onRemoved(index);
    } else if (index == spec.index()) {
      contactPoint.advertise(member.address().getPort().orElseThrow());
    } else if (isGone(index)) {
      Objects.requireNonNull(cluster).down(member.address());
    }
    listener.onElectorate(members.electorate());
  }

  private boolean isSponsor() {
    return joining.isSponsor(live.navigableKeySet());
  }

  /**
   * Reports unreachable members only once the set has stopped changing, so that the launcher judges
   * them together.
   */
  private void onTick() {
    joining.tickTowardsFounding(tickMillis, live.navigableKeySet());
    join();
    Set<Integer> silent = joining.tick(tickMillis, awaited());
    stableMillis += tickMillis;
    if (!spec.resolves() && stableMillis >= spec.silence().toMillis() / 5) {
      silent.addAll(unreachable);
    }
    if (!silent.isEmpty()) {
      listener.onSilence(silent);
    }
  }

  /**
   * Returns the members that this one must hear from, and that the failure detector cannot watch
   * because one of the two has not joined. Under a launcher, the member that has not joined watches
   * its advisers, and reports to the launcher. Without a launcher only a member of the cluster can
   * act, so the sponsor watches those that have not joined.
   */
  private List<Integer> awaited() {
    if (!spec.resolves()) {
      return hasJoined() ? List.of() : joining.advisers(live.navigableKeySet());
    }
    return hasJoined() && isSponsor()
        ? live.keySet().stream().filter(index -> members.get(index) == null).toList()
        : List.of();
  }

  /**
   * The cluster's own timers are slow, so that an idle job costs little. Without a launcher a start
   * or a verdict waits for the gossip, so this drives it faster for as long as anything is
   * changing.
   */
  private void hurry() {
    boolean settled =
        hasJoined() && unreachable.isEmpty() && members.all().stream().allMatch(Members::isUp);
    if (spec.resolves() && !settled && !timers.isTimerActive(Hurry.class)) {
      long millis = Math.min(LONGEST_TICK_MILLIS, 40 + live.size() / 2);
      timers.startSingleTimer(Hurry.class, new Hurry(), Duration.ofMillis(millis));
    }
  }

  private void onHurry() {
    join();
    // The cluster removes a member that is down, and frees its address, only once it is
    // unreachable.
    for (Member member : members.all()) {
      if (Members.isOut(member) && isSponsor() && terminated.add(Members.indexOf(member))) {
        markTerminated(Members.indexOf(member));
      }
    }
    var core = Objects.requireNonNull(cluster).clusterCore();
    core.tell(InternalClusterAction.LeaderActionsTick$.MODULE$, null);
    core.tell(InternalClusterAction.GossipTick$.MODULE$, null);
    hurry();
  }
}
