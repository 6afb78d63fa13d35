package io.muster.actors.membership;

import java.util.Collections;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The members of the cluster that count towards a majority, by index. A member whose process is
 * known to have ended is in neither set.
 *
 * @param voters the members that are up
 * @param doubtful the members that may be voters on the far side of a partition: those that are
 *     joining, and those whose eviction some voter has not seen yet
 */
public record Electorate(Set<Integer> voters, Set<Integer> doubtful) {
  public static final Electorate NONE = new Electorate(Set.of(), Set.of());

  public SortedSet<Integer> everyone() {
    SortedSet<Integer> all = new TreeSet<>(voters);
    all.addAll(doubtful);
    return all;
  }

  /**
   * Tells whether the members of {@code side} may go on without the rest. The side's voters must
   * outnumber everyone outside it, and a tie goes to the side that has the lowest index. So a
   * doubtful member can count against a side, but never for one.
   */
  public boolean isMajority(Set<Integer> side) {
    SortedSet<Integer> ours = new TreeSet<>(voters);
    ours.retainAll(side);
    SortedSet<Integer> theirs = everyone();
    theirs.removeAll(side);
    if (ours.isEmpty()) {
      return false;
    }
    // Only a voter can promote a joining member, so a side that has every voter has no rival.
    return Collections.disjoint(theirs, voters)
        || ours.size() > theirs.size()
        || (ours.size() == theirs.size() && ours.first() < theirs.first());
  }
}
