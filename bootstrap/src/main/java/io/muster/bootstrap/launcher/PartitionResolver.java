package io.muster.bootstrap.launcher;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides who goes when JVMs cannot hear each other but all answer the launcher. It waits for a
 * complaint to be repeated, so that both sides have had their say and a pause that is over costs
 * nobody. Then it takes out the JVM with the most quarrels, the later one in a tie, until none is
 * left. In a clean partition that is the smaller side. No threads or clocks.
 */
final class PartitionResolver {
  /** One for each pair of live JVMs at most. */
  private final Map<Pair, Dispute> disputes = new HashMap<>();

  private @Nullable String failedDial;
  private long failedDialMillis;

  private record Pair(int low, int high) {}

  private record Dispute(long firstMillis, long lastMillis) {}

  void add(int reporter, Collection<Integer> suspect, long nowMillis) {
    for (int other : suspect) {
      if (other != reporter) {
        disputes.merge(
            new Pair(Math.min(reporter, other), Math.max(reporter, other)),
            new Dispute(nowMillis, nowMillis),
            (old, unused) -> new Dispute(old.firstMillis(), nowMillis));
      }
    }
  }

  /** Keeps the latest cause of a failed dial, which may explain a verdict to the user. */
  void addFailedDial(String why, long nowMillis) {
    failedDial = why;
    failedDialMillis = nowMillis;
  }

  Optional<String> failedDialSince(long millis) {
    return failedDialMillis >= millis ? Optional.ofNullable(failedDial) : Optional.empty();
  }

  /**
   * Returns the JVMs that must go, if it is time.
   *
   * @param answers false for a JVM that is dead, or that the pings will deal with
   * @param hearingMillis how long a quarrel must have lasted
   * @param staleMillis when one that was not repeated is forgotten
   */
  List<Integer> losers(IntPredicate answers, long nowMillis, long hearingMillis, long staleMillis) {
    disputes.keySet().removeIf(pair -> !answers.test(pair.low()) || !answers.test(pair.high()));
    disputes.values().removeIf(dispute -> nowMillis - dispute.lastMillis() > staleMillis);
    List<Integer> losers = new ArrayList<>();
    if (disputes.values().stream()
        .noneMatch(q -> q.lastMillis() - q.firstMillis() >= hearingMillis)) {
      return losers;
    }
    Map<Integer, Set<Integer>> unreachable = new TreeMap<>();
    for (Pair pair : disputes.keySet()) {
      unreachable.computeIfAbsent(pair.low(), jvm -> new HashSet<>()).add(pair.high());
      unreachable.computeIfAbsent(pair.high(), jvm -> new HashSet<>()).add(pair.low());
    }
    disputes.clear();
    while (!unreachable.isEmpty()) {
      Integer loser =
          unreachable.entrySet().stream()
              .max(
                  Comparator.<Map.Entry<Integer, Set<Integer>>>comparingInt(
                          e -> e.getValue().size())
                      .thenComparing(Map.Entry::getKey))
              .orElseThrow()
              .getKey();
      losers.add(loser);
      unreachable.remove(loser);
      unreachable.values().forEach(others -> others.remove(loser));
      unreachable.values().removeIf(Set::isEmpty);
    }
    return losers;
  }
}
