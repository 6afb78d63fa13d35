package io.muster.actors.cluster;

import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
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
 * <p>The gossip says who has seen it. A member that is complained of and has not seen the complaint
 * is silent, and must go. If it has seen it, then a third member connects the two ends of a broken
 * path, and one end must go. Once that choice has stood for a fifth of the silence timeout, a
 * member leaves if it is among those who must go, or if the rest are no majority. After two fifths,
 * the lowest of the rest evicts those who must go, provided that a majority of the rest has seen
 * the gossip. Two sides of a partition cannot both have that.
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

  /** This member must leave the job, as it is cut off from those. */
  public record Leave(Set<Integer> unreachable) implements Verdict {}

  public MajorityRule(int self, Duration silenceTimeout) {
    this.self = self;
    this.stableAfter = silenceTimeout.dividedBy(5);
  }

  /** Returns how often to call {@link #tick} while there are complaints. */
  public Duration period() {
    return Duration.ofMillis(Math.max(1, Math.min(500, stableAfter.toMillis() / 4)));
  }

  /** Each call counts as one period, so this member's own pause is held against nobody. */
  public Optional<Verdict> tick(
      Electorate electorate, Set<Complaint> complaints, Set<Integer> seenBy) {
    Set<Integer> members = electorate.everyone();
    Set<Complaint> current = new HashSet<>(complaints);
    // A member that has stopped cannot take its complaints back.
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
      return Optional.of(new Leave(quarrels(current).getOrDefault(self, Set.of())));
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

  /** Returns the silent, and then whoever has the most broken paths, the younger in a tie. */
  private static Set<Integer> outcasts(Set<Complaint> complaints, Set<Integer> seenBy) {
    Set<Integer> outcasts = new TreeSet<>();
    complaints.forEach(each -> outcasts.add(each.subject()));
    outcasts.removeAll(seenBy);
    Set<Complaint> open = new HashSet<>(complaints);
    while (true) {
      open.removeIf(
          each -> outcasts.contains(each.observer()) || outcasts.contains(each.subject()));
      if (open.isEmpty()) {
        return outcasts;
      }
      Map<Integer, Set<Integer>> quarrels = quarrels(open);
      outcasts.add(
          Collections.max(
                  quarrels.entrySet(),
                  Comparator.<Map.Entry<Integer, Set<Integer>>>comparingInt(
                          each -> each.getValue().size())
                      .thenComparing(Map.Entry::getKey))
              .getKey());
    }
  }

  private static Map<Integer, Set<Integer>> quarrels(Set<Complaint> complaints) {
    Map<Integer, Set<Integer>> quarrels = new TreeMap<>();
    for (Complaint each : complaints) {
      quarrels.computeIfAbsent(each.observer(), member -> new TreeSet<>()).add(each.subject());
      quarrels.computeIfAbsent(each.subject(), member -> new TreeSet<>()).add(each.observer());
    }
    return quarrels;
  }
}
