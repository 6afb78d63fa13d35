package io.muster.actors.membership;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Decides, for one member, whom it asks where the cluster is, and when it may found the cluster
 * itself. {@link MemberActor} does the asking. No threads or clocks.
 *
 * <p>The lowest live member is the sponsor. Every other member asks the sponsor's {@link
 * ContactPoint} where to join, until it has joined. If the sponsor does not answer, it asks the
 * next lowest too, since it may have missed the sponsor's goodbye. Member 0 founds the cluster. Any
 * later sponsor that is not in the cluster yet asks everyone, and founds one only if nobody is in
 * one.
 *
 * <p>The cluster's failure detector cannot watch a member that has not joined. So that member
 * counts the sponsor as silent if it gets no answer, and the sponsor counts that member as silent
 * if it gets no question.
 */
final class Joining {
  /** A newcomer asks nothing until its node has started, which is slow in a cold, busy JVM. */
  private static final int TIMEOUTS_TO_START = 4;

  private final int self;
  private final long silenceMillis;
  private final Set<Integer> asking = new HashSet<>();
  private final Set<Integer> failing = new HashSet<>();
  private final Set<Integer> heard = new HashSet<>();
  private final Set<Integer> outside = new HashSet<>();
  private final Map<Integer, Long> silentMillis = new HashMap<>();

  /** For how long this member has been the sponsor, with every other known to be outside. */
  private long foundableMillis;

  Joining(int self, long silenceMillis) {
    this.self = self;
    this.silenceMillis = silenceMillis;
  }

  /** Returns the members that this one should ask, while it has not joined. */
  List<Integer> advisers(SortedSet<Integer> live) {
    if (isSponsor(live)) {
      return self == 0 ? List.of() : List.copyOf(live.tailSet(self + 1));
    }
    List<Integer> advisers = new ArrayList<>();
    for (int older : live.headSet(self)) {
      advisers.add(older);
      if (!failing.contains(older)) {
        break;
      }
    }
    return advisers;
  }

  boolean isSponsor(SortedSet<Integer> live) {
    return !live.isEmpty() && live.first() == self;
  }

  /** Notes a question to that member. Returns false if an earlier question is still unanswered. */
  boolean beginQuestion(int member) {
    return asking.add(member);
  }

  void onNoAnswer(int member) {
    failing.add(member);
    asking.remove(member);
  }

  void onAnswer(int member, boolean hasJoined) {
    asking.remove(member);
    failing.remove(member);
    onHeard(member);
    if (hasJoined) {
      outside.remove(member);
    } else {
      outside.add(member);
    }
  }

  void onHeard(int member) {
    heard.add(member);
    silentMillis.remove(member);
  }

  void forget(int member) {
    failing.remove(member);
    heard.remove(member);
    outside.remove(member);
  }

  /**
   * Tells whether this member may found the cluster now. A sponsor that follows a dead one first
   * waits a fifth of the silence timeout, unless it is alone. Its predecessor may have let a member
   * in just before it died, and that member needs time to learn so and to say so.
   */
  boolean mayFound(SortedSet<Integer> live) {
    return findsNoCluster(live)
        && (self == 0 || live.size() == 1 || foundableMillis > silenceMillis / 5);
  }

  /** Counts this much time towards the wait in {@link #mayFound}, or starts that wait again. */
  void tickTowardsFounding(long millis, SortedSet<Integer> live) {
    foundableMillis = findsNoCluster(live) ? foundableMillis + millis : 0;
  }

  private boolean findsNoCluster(SortedSet<Integer> live) {
    return isSponsor(live) && outside.containsAll(advisers(live));
  }

  /**
   * Counts this much silence against each awaited member, and returns the members that are overdue.
   */
  Set<Integer> tick(long millis, Collection<Integer> awaited) {
    silentMillis.keySet().retainAll(new HashSet<>(awaited));
    Set<Integer> silent = new TreeSet<>();
    for (int member : awaited) {
      int timeouts = member > self && !heard.contains(member) ? TIMEOUTS_TO_START : 1;
      if (silentMillis.merge(member, millis, Long::sum) > timeouts * silenceMillis) {
        silent.add(member);
      }
    }
    return silent;
  }
}
