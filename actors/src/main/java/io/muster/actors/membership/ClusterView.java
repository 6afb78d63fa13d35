package io.muster.actors.membership;

import io.muster.actors.node.PekkoConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.InternalClusterAction;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.MemberStatus;

/**
 * Pekko Cluster as the {@link Membership} actor sees it, by JVM index. A member's role names its
 * JVM, since a later JVM may get a dead one's address. Only that actor may call it.
 */
final class ClusterView {
  private static final int SEEDS = 3;

  private final Cluster cluster;
  private final int self;
  private final Map<Integer, Member> members = new HashMap<>();

  /** What a cluster event means for the job. */
  interface Listener {
    void onJoined(int jvm);

    void onDowned(int jvm);

    void onSilence(Set<Integer> jvms);

    void onShutOut();
  }

  ClusterView(ActorContext<?> context, int self, ActorRef<Object> subscriber) {
    org.apache.pekko.actor.ActorSystem system = context.getSystem().classicSystem();
    org.apache.pekko.actor.ActorRef classic = Adapter.toClassic(subscriber);
    this.self = self;
    this.cluster = Cluster.get(system);
    cluster.subscribe(
        classic,
        ClusterEvent.initialStateAsEvents(),
        ClusterEvent.MemberEvent.class,
        ClusterEvent.getClusterShuttingDownInstance().getClass());
    system.getEventStream().subscribe(classic, VerdictDowning.Silence.class);
    system.getEventStream().subscribe(classic, VerdictDowning.Quarantined.class);
  }

  /**
   * JVM 0 founds the cluster. Two clusters are slow to merge, so once it is dead, the first live
   * JVM founds one only after it has asked every other whether it is in one.
   */
  void join(SortedMap<Integer, Contact> live) {
    List<Address> seeds = live.values().stream().map(PekkoConfig::addressOf).toList();
    if (self == 0) {
      cluster.join(cluster.selfAddress());
    } else if (self == live.firstKey()) {
      cluster.joinSeedNodes(seeds);
    } else {
      cluster.joinSeedNodes(seeds.subList(0, Math.min(seeds.size(), SEEDS)));
    }
  }

  /**
   * Asks a member that does not list this one to add it. A joiner whose sponsor dies before it has
   * told anyone is a member only in its own eyes: the others ignore its gossip, and Pekko's public
   * calls do not let a member join again.
   */
  void introduce(Contact to) {
    Member own = cluster.selfMember();
    cluster
        .system()
        .actorSelection(PekkoConfig.addressOf(to) + "/system/cluster/core/daemon")
        .tell(
            new InternalClusterAction.Join(own.uniqueAddress(), own.roles(), own.appVersion()),
            org.apache.pekko.actor.ActorRef.noSender());
  }

  boolean has(int jvm) {
    return members.containsKey(jvm);
  }

  void down(int jvm) {
    Member member = members.get(jvm);
    if (member != null) {
      cluster.down(member.address());
    }
  }

  void onEvent(Object event, Listener listener) {
    if (event instanceof ClusterEvent.MemberEvent change) {
      int jvm = jvmOf(change.member());
      MemberStatus status = change.member().status();
      if (!status.equals(MemberStatus.down()) && !status.equals(MemberStatus.removed())) {
        if (members.put(jvm, change.member()) == null) {
          listener.onJoined(jvm);
        }
      } else if (jvm == self) {
        listener.onShutOut();
      } else {
        members.remove(jvm);
        listener.onDowned(jvm);
      }
    } else if (event instanceof VerdictDowning.Silence silence) {
      listener.onSilence(
          silence.members().stream().map(ClusterView::jvmOf).collect(Collectors.toSet()));
    } else {
      // A node that shuts down goes on to announce everyone's removal, which must not be believed.
      listener.onShutOut();
    }
  }

  private static int jvmOf(Member member) {
    for (String role : member.getRoles()) {
      if (role.startsWith(PekkoConfig.ROLE_PREFIX)) {
        return Integer.parseInt(role.substring(PekkoConfig.ROLE_PREFIX.length()));
      }
    }
    throw new IllegalStateException(member + " has no JVM index");
  }
}
