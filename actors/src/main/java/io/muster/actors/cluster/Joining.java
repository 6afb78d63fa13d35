package io.muster.actors.cluster;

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
 * Gets the job's members into one cluster. No threads or clocks.
 *
 * <p>The lowest live member is the sponsor. Every other member asks the sponsor's {@link
 * ContactPoint} where to join, until it has joined. If the sponsor does not answer, it asks the
 * next lowest too, since it may have missed the sponsor's goodbye. Member 0 founds the cluster. Any
 * later sponsor that is not in the cluster yet asks everyone, and founds one only if nobody is in
 * one.
 *
 * <p>The cluster's failure detector cannot watch a member that has not joined. So such a member
 * takes the lack of an answer for silence, and its sponsor takes the lack of a question for it.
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

  Joining(int self, long silenceMillis) {
    this.self = self;
    this.silenceMillis = silenceMillis;
  }

  /** Returns those from whom a member that has not joined wants an answer. */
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

  /** Tells whether to ask that member now, which is unless a question is under way. */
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

  boolean mayFound(SortedSet<Integer> live) {
    return isSponsor(live) && outside.containsAll(advisers(live));
  }

  /** Counts so much time against those that are awaited, and returns those that are overdue. */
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
