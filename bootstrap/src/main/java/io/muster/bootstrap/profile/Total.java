package io.muster.bootstrap.profile;

import io.muster.actors.profile.RankProfile.Site;
import io.muster.actors.profile.RankProfile.Tally;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** The sums of one call site or one span over all ranks. Times are in seconds. */
final class Total {
  final String name;

  /** Empty for a span. */
  final String line;

  long count;
  long bytes;
  boolean estimated;
  private final Map<Integer, Double> secondsByRank = new TreeMap<>();
  private final Map<Integer, Double> waitingByRank = new TreeMap<>();

  Total(String name, String line) {
    this.name = name;
    this.line = line;
  }

  void add(int rank, Site site) {
    add(rank, new Tally(name, site.count(), site.nanos()));
    waitingByRank.merge(rank, site.waitingNanos() / 1e9, Double::sum);
    bytes += site.bytes();
    estimated |= site.estimated();
  }

  void add(int rank, Tally span) {
    count += span.count();
    secondsByRank.merge(rank, span.nanos() / 1e9, Double::sum);
  }

  double seconds() {
    return sum(secondsByRank);
  }

  double waiting() {
    return sum(waitingByRank);
  }

  double waitingWithout(int rank) {
    return waiting() - waitingByRank.getOrDefault(rank, 0.0);
  }

  /** Returns the rank that spent the most here, and its seconds. */
  Map.Entry<Integer, Double> most() {
    return Collections.max(secondsByRank.entrySet(), Map.Entry.comparingByValue());
  }

  private static double sum(Map<Integer, Double> byRank) {
    return byRank.values().stream().mapToDouble(seconds -> seconds).sum();
  }
}
