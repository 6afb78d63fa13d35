package io.muster.bootstrap.launcher;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/**
 * Decides who goes when JVMs cannot hear each other but all answer the launcher. It waits for a
 * complaint to be repeated, so that both sides have had their say and a pause that is over costs
 * nobody. Then it takes out the JVM with the most quarrels, the later one in a tie, until none is
 * left. In a clean partition that is the smaller side. No threads or clocks.
 */
final class Accusations {
  /** One for each pair of live JVMs at most. */
  private final Map<Pair, Quarrel> quarrels = new HashMap<>();

  private record Pair(int low, int high) {}

  private record Quarrel(long firstMillis, long lastMillis) {}

  void add(int accuser, Collection<Integer> accused, long nowMillis) {
    for (int other : accused) {
      if (other != accuser) {
        quarrels.merge(
            new Pair(Math.min(accuser, other), Math.max(accuser, other)),
            new Quarrel(nowMillis, nowMillis),
            (old, unused) -> new Quarrel(old.firstMillis(), nowMillis));
      }
    }
  }

  /**
   * Returns the JVMs that must go, if it is time.
   *
   * @param answers false for a JVM that is dead, or that the pings will deal with
   * @param hearingMillis how long a quarrel must have lasted
   * @param staleMillis when one that was not repeated is forgotten
   */
  List<Integer> losers(IntPredicate answers, long nowMillis, long hearingMillis, long staleMillis) {
    quarrels.keySet().removeIf(pair -> !answers.test(pair.low()) || !answers.test(pair.high()));
    quarrels.values().removeIf(quarrel -> nowMillis - quarrel.lastMillis() > staleMillis);
    List<Integer> losers = new ArrayList<>();
    if (quarrels.values().stream()
        .noneMatch(q -> q.lastMillis() - q.firstMillis() >= hearingMillis)) {
      return losers;
    }
    Map<Integer, Set<Integer>> foes = new TreeMap<>();
    for (Pair pair : quarrels.keySet()) {
      foes.computeIfAbsent(pair.low(), jvm -> new HashSet<>()).add(pair.high());
      foes.computeIfAbsent(pair.high(), jvm -> new HashSet<>()).add(pair.low());
    }
    quarrels.clear();
    while (!foes.isEmpty()) {
      Integer loser =
          foes.entrySet().stream()
              .max(
                  Comparator.<Map.Entry<Integer, Set<Integer>>>comparingInt(
                          e -> e.getValue().size())
                      .thenComparing(Map.Entry::getKey))
              .orElseThrow()
              .getKey();
      losers.add(loser);
      foes.remove(loser);
      foes.values().forEach(others -> others.remove(loser));
      foes.values().removeIf(Set::isEmpty);
    }
    return losers;
  }
}
