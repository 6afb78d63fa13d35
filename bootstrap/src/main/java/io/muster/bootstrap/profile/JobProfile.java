package io.muster.bootstrap.profile;

import io.muster.actors.profile.RankProfile;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The profile of a whole job, put together from its JVMs' figures. Times are in seconds.
 *
 * @param seconds from the first rank's start to the last one's end
 * @param sites the costliest first; and likewise the spans
 * @param delays the longest first
 */
record JobProfile(
    String program,
    double seconds,
    List<RankTimes> ranks,
    List<Total> sites,
    List<Total> spans,
    List<Delay> delays) {

  /** A rank is blamed for a delay only if it explains this share of all the waiting. */
  private static final double LEAST_SHARE = 0.1;

  /** The delay must also exceed this share of all the computing, or it does not matter. */
  private static final double LEAST_COST = 0.02;

  /** What one JVM last reported. */
  record Part(String host, long aheadNanos, long pausedMillis, List<RankProfile> ranks) {}

  /** So many seconds of the other ranks' waiting passed while this rank computed more than they. */
  record Delay(RankTimes rank, double seconds) {}

  static JobProfile of(String program, List<Part> parts) {
    long start = Long.MAX_VALUE;
    long end = Long.MIN_VALUE;
    for (Part part : parts) {
      for (RankProfile life : part.ranks()) {
        for (int bin = 0; bin < life.running().length; bin++) {
          if (life.running()[bin] + life.inCalls()[bin] > 0) {
            long from = life.originNanos() - part.aheadNanos() + bin * life.binNanos();
            start = Math.min(start, from);
            end = Math.max(end, from + life.binNanos());
          }
        }
      }
    }
    double nanos = start < end ? end - start : 1;
    Map<Integer, RankTimes> ranks = new TreeMap<>();
    Map<List<String>, Total> sites = new HashMap<>();
    Map<List<String>, Total> spans = new HashMap<>();
    for (Part part : parts) {
      for (RankProfile life : start < end ? part.ranks() : List.<RankProfile>of()) {
        RankTimes rank = ranks.computeIfAbsent(life.rank(), RankTimes::new);
        rank.host = part.host();
        rank.collecting += part.pausedMillis() / 1e3;
        rank.add(life, start + part.aheadNanos(), nanos / RankTimes.BINS);
        life.sites().forEach(site -> total(sites, site.call(), site.line()).add(rank.id, site));
        life.spans().forEach(span -> total(spans, span.name(), "").add(rank.id, span));
      }
    }
    List<RankTimes> all = List.copyOf(ranks.values());
    return new JobProfile(program, nanos / 1e9, all, sorted(sites), sorted(spans), delays(all));
  }

  private static Total total(Map<List<String>, Total> totals, String name, String line) {
    return totals.computeIfAbsent(List.of(name, line), first -> new Total(name, line));
  }

  private static List<Total> sorted(Map<List<String>, Total> totals) {
    return totals.values().stream()
        .sorted(Comparator.comparingDouble(Total::seconds).reversed())
        .toList();
  }

  /**
   * Finds the ranks that kept the others waiting. A rank's direct peer often waits for a third rank
   * in turn, so this method compares times instead of following messages.
   *
   * <p>In each bin, it finds the waiting that unequal work explains, and blames the ranks that
   * computed more than the mean. The blame grows with the fourth power of the excess. Otherwise the
   * small differences among hundreds of ranks would outweigh one slow rank.
   */
  private static List<Delay> delays(List<RankTimes> ranks) {
    double[] caused = new double[ranks.size()];
    for (int each = 0; each < RankTimes.BINS; each++) {
      int bin = each;
      double[] work = ranks.stream().mapToDouble(rank -> rank.computing[bin]).toArray();
      double most = Arrays.stream(work).max().orElse(0);
      double mean = Arrays.stream(work).average().orElse(0);
      double[] weights =
          Arrays.stream(work).map(own -> Math.pow(Math.max(0, own - mean), 4)).toArray();
      double allWeights = Arrays.stream(weights).sum();
      double explained =
          IntStream.range(0, work.length)
              .mapToDouble(r -> Math.min(ranks.get(r).waiting[bin], most - work[r]))
              .sum();
      for (int r = 0; r < work.length && allWeights > 0; r++) {
        caused[r] += explained * weights[r] / allWeights;
      }
    }
    double waiting = ranks.stream().mapToDouble(rank -> RankTimes.sum(rank.waiting)).sum();
    double computing = ranks.stream().mapToDouble(rank -> RankTimes.sum(rank.computing)).sum();
    double least = Math.max(LEAST_SHARE * waiting, LEAST_COST * computing);
    return IntStream.range(0, caused.length)
        .filter(r -> caused[r] > least)
        .mapToObj(r -> new Delay(ranks.get(r), caused[r]))
        .sorted(Comparator.comparingDouble(Delay::seconds).reversed())
        .toList();
  }

  /** Returns the site at which all ranks but this one waited longest. */
  Optional<Total> whereOthersWaited(RankTimes rank) {
    return sites.stream().max(Comparator.comparingDouble(site -> site.waitingWithout(rank.id)));
  }
}
