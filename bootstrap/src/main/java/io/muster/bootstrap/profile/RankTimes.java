package io.muster.bootstrap.profile;

import io.muster.actors.profile.RankProfile;
import io.muster.actors.profile.RankProfile.Tally;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * One rank's figures on the job's own time axis, in seconds. The figures of the rank's replacements
 * are added in.
 */
final class RankTimes {
  static final int BINS = 100;

  final int id;
  final double[] computing = new double[BINS];
  final double[] inCalls = new double[BINS];
  final double[] waiting = new double[BINS];
  final Map<Integer, Long> bytesByReceiver = new TreeMap<>();
  private final Map<String, Long> samplesByLine = new HashMap<>();
  String host = "";
  double collecting;

  RankTimes(int id) {
    this.id = id;
  }

  /** {@code startNanos} is when the job's first bin begins, on the clock of that rank's JVM. */
  void add(RankProfile life, long startNanos, double binNanos) {
    double width = life.binNanos() / binNanos;
    for (int bin = 0; bin < life.running().length; bin++) {
      double from = (life.originNanos() - startNanos) / binNanos + bin * width;
      spread(computing, from, width, life.running()[bin] - life.inCalls()[bin]);
      spread(inCalls, from, width, life.inCalls()[bin] - life.waiting()[bin]);
      spread(waiting, from, width, life.waiting()[bin]);
    }
    for (int i = 0; i < life.receivers().length; i++) {
      bytesByReceiver.merge((int) life.receivers()[i], life.bytesSent()[i], Long::sum);
    }
    for (Tally line : life.lines()) {
      samplesByLine.merge(line.name(), line.count(), Long::sum);
    }
  }

  /** Shares time out among the bins that a stretch overlaps. */
  private static void spread(double[] bins, double from, double width, long nanos) {
    for (int bin = (int) Math.floor(from); bin < from + width && nanos > 0; bin++) {
      double overlap = Math.min(from + width, bin + 1) - Math.max(from, bin);
      bins[Math.max(0, Math.min(BINS - 1, bin))] += nanos / 1e9 * overlap / width;
    }
  }

  /** Returns the line at which the rank was most often found computing, or an empty string. */
  String busiestLine() {
    return samplesByLine.entrySet().stream()
        .max(Map.Entry.<String, Long>comparingByValue().thenComparing(Map.Entry::getKey))
        .map(Map.Entry::getKey)
        .orElse("");
  }

  static double sum(double[] bins) {
    return Arrays.stream(bins).sum();
  }
}
