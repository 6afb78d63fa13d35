package io.muster.runtime.run;

import io.muster.runtime.group.Member;
import io.muster.runtime.group.Roster;
import java.util.ArrayList;
import java.util.List;

/** The world of a call, as its caller gathers it from the JVMs that it has asked. */
final class CallOpening {
  private final List<Integer> awaited = new ArrayList<>();
  private final List<Integer> jvms = new ArrayList<>();
  private final List<Member> ranks = new ArrayList<>();

  void await(int jvm) {
    awaited.add(jvm);
  }

  /** That JVM takes part, with these ranks. */
  void add(int jvm, List<Member> offered) {
    jvms.add(jvm);
    ranks.addAll(offered);
  }

  /** That JVM has answered, or never will. Tells whether it was the last. */
  boolean settle(Integer jvm) {
    awaited.remove(jvm);
    return awaited.isEmpty();
  }

  /** Returns the JVMs that take part. */
  List<Integer> jvms() {
    return jvms;
  }

  List<Integer> awaited() {
    return awaited;
  }

  List<Member> liveRanks(Roster roster) {
    List<Member> live = new ArrayList<>();
    for (Member rank : ranks) {
      if (!roster.isGone(rank.jvm())) {
        live.add(rank);
      }
    }
    return live;
  }
}
