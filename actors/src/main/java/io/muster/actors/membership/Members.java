package io.muster.actors.membership;

import io.muster.actors.system.ClusterSpec;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.MemberStatus;
import org.jspecify.annotations.Nullable;

/** The cluster's members by index, as its events have told one actor. */
final class Members {
  private final Map<Integer, Member> byIndex = new HashMap<>();
  private final Set<Integer> ended = new HashSet<>();

  /** Says that a member's process has ended, so that it is on no side of any partition. */
  record Ended(int index) {}

  static int indexOf(Member member) {
    return indexOf(member.getRoles());
  }

  static int indexOf(Set<String> roles) {
    for (String role : roles) {
      if (role.startsWith(ClusterSpec.ROLE_PREFIX)) {
        return Integer.parseInt(role.substring(ClusterSpec.ROLE_PREFIX.length()));
      }
    }
    throw new IllegalStateException("a member with the roles " + roles + " has no index");
  }

  static boolean isUp(Member member) {
    return member.status().equals(MemberStatus.up());
  }

  static boolean isOut(Member member) {
    return member.status().equals(MemberStatus.down())
        || member.status().equals(MemberStatus.removed());
  }

  void update(Member member) {
    if (member.status().equals(MemberStatus.removed())) {
      byIndex.remove(indexOf(member));
      ended.remove(indexOf(member));
    } else {
      byIndex.put(indexOf(member), member);
    }
  }

  void update(Ended end) {
    if (byIndex.containsKey(end.index())) {
      ended.add(end.index());
    }
  }

  @Nullable Member get(int index) {
    return byIndex.get(index);
  }

  Collection<Member> all() {
    return byIndex.values();
  }

  /**
   * A member that is down stays doubtful until it is removed, which the cluster does only when
   * every voter has seen that it is down.
   */
  Electorate electorate() {
    Set<Integer> voters = new TreeSet<>();
    Set<Integer> doubtful = new TreeSet<>();
    byIndex.forEach(
        (index, member) -> {
          if (!ended.contains(index)) {
            (isUp(member) ? voters : doubtful).add(index);
          }
        });
    return new Electorate(voters, doubtful);
  }
}
