package io.muster.runtime.membership;

import java.util.List;

/**
 * One JVM's roster of an elastic job, in a form that travels.
 *
 * @param members by index; every other index below {@code nextJvm} is gone
 * @param foundingRanks how many ranks each founder had, in a job that began at a fixed size
 */
public record RosterView(List<RosterEntry> members, int nextJvm, List<Integer> foundingRanks) {
  public boolean isGone(int jvm) {
    return jvm < nextJvm && members.stream().noneMatch(member -> member.jvm() == jvm);
  }
}
