package io.muster.actors.membership;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Decides, for one member, who goes when some members find others unreachable. It sends nothing:
 * every member applies it to its own copy of the cluster's gossip. No threads or clocks.
 *
 * <p>The gossip holds the complaints, and lists the members that have seen it. A member that is
 * complained of and has not seen the gossip is silent, and must go. If that member has seen the
 * gossip, a third member must have carried it, so only the path between the two is broken, and one
 * end of that path must go.
 *
 * <p>Once the choice of who must go has stood for a fifth of the silence timeout, a member leaves
 * if it is among them, or if the rest are no majority. After two fifths, the lowest member of the
 * rest evicts them, provided that those of the rest who have seen the gossip are a majority. Two
 * sides of a partition cannot both have such a majority.
 */
public final class MajorityRule {
  private final int self;
  private final Duration stableAfter;
  private Set<Integer> outcasts = Set.of();
  private Duration stable = Duration.ZERO;

  /** One member finds another unreachable. */
  public record Complaint(int observer, int subject) {}

  public sealed interface Verdict {}

  /** The job goes on without these members. */
  public record Evict(Set<Integer> members) implements Verdict {}

  /** This member must leave the job, as it is cut off from the {@code unreachable} members. */
  public record Leave(Set<Integer> unreachable) implements Verdict {}

  public MajorityRule(int self, Duration silenceTimeout) {
    this.self = self;
    this.stableAfter = silenceTimeout.dividedBy(5);
  }

  /** Returns how often to call {@link #tick} while there are complaints. */
  public Duration period() {
    return Duration.ofMillis(Math.max(1, Math.min(500, stableAfter.toMillis() / 4)));
  }

  /**
   * Like the {@code tick} below, but the gossip may also list members that are {@code down}.
   * Complaints by or about those members are ignored, so they start no verdict.
   *
   * <p>A member that is down counts against this side until the cluster removes it, and the cluster
   * removes nobody while a live member is complained of. So for that time, this member treats the
   * members that are down as silent too. Otherwise a side could be too small to evict and yet too
   * large to leave.
   */
  Optional<Verdict> tick(
      Electorate electorate, Set<Complaint> complaints, Set<Integer> seenBy, Set<Integer> down) {
    Set<Complaint> current = new HashSet<>(complaints);
    current.removeIf(each -> down.contains(each.observer()) || down.contains(each.subject()));
    if (!current.isEmpty()) {
      down.forEach(member -> current.add(new Complaint(self, member)));
    }
    Set<Integer> liveSeenBy = new HashSet<>(seenBy);
    liveSeenBy.removeAll(down);
    return tick(electorate, current, liveSeenBy);
  }

  /**
   * Returns the verdict, if one is due. Each call counts as one period, however much time has
   * passed, so a pause of this member's own JVM makes no other member look silent.
   */
  public Optional<Verdict> tick(
      Electorate electorate, Set<Complaint> complaints, Set<Integer> seenBy) {
    Set<Integer> members = electorate.everyone();
    Set<Complaint> current = new HashSet<>(complaints);
    // A member that has stopped cannot take its complaints back, so a complaint counts only if its
    // observer has seen the latest gossip.
    current.removeIf(
        each ->
            !seenBy.contains(each.observer())
                || !members.contains(each.observer())
                || !members.contains(each.subject()));
    Set<Integer> chosen = outcasts(current, seenBy);
    stable = chosen.equals(outcasts) ? stable.plus(period()) : Duration.ZERO;
    outcasts = chosen;
    if (chosen.isEmpty() || stable.compareTo(stableAfter) < 0) {
      return Optional.empty();
    }
    SortedSet<Integer> rest = new TreeSet<>(members);
    rest.removeAll(chosen);
    if (chosen.contains(self)) {
      return Optional.of(new Leave(brokenPaths(current).getOrDefault(self, Set.of())));
    } else if (!electorate.isMajority(rest)) {
      return Optional.of(new Leave(chosen));
    }
    rest.retainAll(seenBy);
    return stable.compareTo(stableAfter.multipliedBy(2)) >= 0
            && electorate.isMajority(rest)
            && rest.first() == self
        ? Optional.of(new Evict(chosen))
        : Optional.empty();
  }

  /**
   * Returns those who must go: the silent members, and an end of each path that is still broken.
   */
  private static Set<Integer> outcasts(Set<Complaint> complaints, Set<Integer> seenBy) {
    Set<Integer> outcasts = new TreeSet<>();
    complaints.forEach(each -> outcasts.add(each.subject()));
    outcasts.removeAll(seenBy);
    Set<Complaint> open = new HashSet<>(complaints);
    open.removeIf(each -> outcasts.contains(each.observer()) || outcasts.contains(each.subject()));
    outcasts.addAll(endsToRemove(open));
    return outcasts;
  }

  /**
   * Chooses members to remove until no broken path is left, and returns them in that order. Each
   * time it takes the member with the most broken paths, or the highest index in a tie.
   */
  public static List<Integer> endsToRemove(Collection<Complaint> complaints) {
    List<Integer> removed = new ArrayList<>();
    Set<Complaint> open = new HashSet<>(complaints);
    while (!open.isEmpty()) {
      int worst =
          Collections.max(
                  brokenPaths(open).entrySet(),
                  Comparator.<Map.Entry<Integer, Set<Integer>>>comparingInt(
                          each -> each.getValue().size())
                      .thenComparing(Map.Entry::getKey))
              .getKey();
      removed.add(worst);
      open.removeIf(each -> each.observer() == worst || each.subject() == worst);
    }
    return removed;
  }

  /** Returns, for each member, the members at the other ends of its broken paths. */
  private static Map<Integer, Set<Integer>> brokenPaths(Set<Complaint> complaints) {
    Map<Integer, Set<Integer>> otherEnds = new TreeMap<>();
    for (Complaint each : complaints) {
      otherEnds.computeIfAbsent(each.observer(), member -> new TreeSet<>()).add(each.subject());
      otherEnds.computeIfAbsent(each.subject(), member -> new TreeSet<>()).add(each.observer());
    }
    return otherEnds;
  }
}
