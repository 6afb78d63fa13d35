package io.muster.test.compare;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The mean round trip in each tenth of a second from a program's start. */
record Timeline(List<Double> micros) {
  static final int TENTHS_PER_SECOND = 10;
  private static final double TENTH_MICROS = 100_000;

  /** Reads what {@link RoundTrips} or its twin printed. A tenth with no trip counts as one. */
  static Timeline parse(String output) {
    String counts =
        output
            .lines()
            .filter(line -> line.startsWith(RoundTrips.TRIPS))
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("no counts of trips in:\n" + output))
            .substring(RoundTrips.TRIPS.length());
    return new Timeline(
        Arrays.stream(counts.split(" ", -1))
            .map(count -> TENTH_MICROS / Math.max(1, Long.parseLong(count)))
            .toList());
  }

  /** Returns each tenth's median over runs of one length. */
  static Timeline median(List<Timeline> runs) {
    return new Timeline(
        IntStream.range(0, runs.get(0).micros.size())
            .mapToObj(tenth -> medianOf(runs.stream().map(run -> run.micros.get(tenth)).toList()))
            .toList());
  }

  /** Returns the figure of the tenth that starts one second in. */
  double microsAtOneSecond() {
    return micros.get(TENTHS_PER_SECOND);
  }

  /** Returns the median of the last second's tenths. */
  double finalMicros() {
    return medianOf(micros.subList(micros.size() - TENTHS_PER_SECOND, micros.size()));
  }

  private static double medianOf(List<Double> values) {
    return Scoreboard.median(values.stream().mapToDouble(it -> it).sorted().toArray());
  }
}
