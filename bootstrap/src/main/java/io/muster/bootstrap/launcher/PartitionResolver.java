package io.muster.bootstrap.launcher;

import io.muster.actors.membership.MajorityRule;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides who goes when JVMs cannot hear each other, but all of them answer the launcher. No
 * threads or clocks.
 *
 * <p>It waits until a complaint has been repeated, so that both sides have reported and a pause
 * that has ended costs no JVM. Then {@link MajorityRule#endsToRemove} picks the losers. In a clean
 * partition they are the smaller side.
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
   * @param hearingMillis how long a complaint must have been repeated
   * @param staleMillis after how long a complaint that was not repeated is forgotten
   */
  List<Integer> losers(IntPredicate answers, long nowMillis, long hearingMillis, long staleMillis) {
    disputes.keySet().removeIf(pair -> !answers.test(pair.low()) || !answers.test(pair.high()));
    disputes.values().removeIf(dispute -> nowMillis - dispute.lastMillis() > staleMillis);
    if (disputes.values().stream()
        .noneMatch(dispute -> dispute.lastMillis() - dispute.firstMillis() >= hearingMillis)) {
      return List.of();
    }
    List<Integer> losers =
        MajorityRule.endsToRemove(
            disputes.keySet().stream()
                .map(pair -> new MajorityRule.Complaint(pair.low(), pair.high()))
                .toList());
    disputes.clear();
    return losers;
  }
}
