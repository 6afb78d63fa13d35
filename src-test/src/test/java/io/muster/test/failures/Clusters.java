package io.muster.test.failures;

import io.muster.Rank;
import io.muster.runtime.facade.RankFacade;
import java.lang.reflect.Field;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.ActorRefWithCell;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.MemberStatus;

/** Looks into the Pekko Cluster that a node keeps to itself. */
final class Clusters {
  private Clusters() {}

  static Cluster of(Rank rank) {
    Object tree = ((RankFacade) rank).participant().engine().host();
    ActorRef<?> membership = (ActorRef<?>) field(field(tree, "membership"), "actor");
    return Cluster.get(((ActorRefWithCell) Adapter.toClassic(membership)).underlying().system());
  }

  static List<Member> members(Cluster cluster) {
    return StreamSupport.stream(cluster.state().getMembers().spliterator(), false).toList();
  }

  /** Tells whether the cluster has exactly so many members, all of them up. */
  static boolean hasFormed(Cluster cluster, int jvms) {
    List<Member> members = members(cluster);
    return members.size() == jvms
        && members.stream().allMatch(member -> member.status().equals(MemberStatus.up()));
  }

  private static Object field(Object owner, String name) {
    try {
      Field field = owner.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return field.get(owner);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(owner.getClass() + " has no field " + name, e);
    }
  }
}
