package io.muster.examples.bench;

import java.util.List;
import java.util.Locale;

/** Lays results out as text. */
final class Report {
  private static final String ROW = "%-18s %9s %12s %12s %10s %12s %9s %8s %6s%n";

  private Report() {}

  /** Returns a table for people, in ASCII so that it survives any terminal's encoding. */
  static String table(List<Measurement> results) {
    StringBuilder table = new StringBuilder();
    table.append(
        ROW.formatted(
            "benchmark",
            "size",
            "median us",
            "p99 us",
            "MB/s",
            "per second",
            "alloc B",
            "samples",
            "batch"));
    for (Measurement result : results) {
      boolean sized = result.bytes() > 0;
      table.append(
          ROW.formatted(
              result.name(),
              sized ? Units.size(result.bytes()) : "-",
              decimal(result.medianNanos() / 1e3, 3, "-"),
              decimal(result.p99Nanos() / 1e3, 3, "-"),
              sized ? decimal(1e3 * result.bytes() / result.medianNanos(), 1, "-") : "-",
              decimal(1e9 / result.medianNanos(), 0, "-"),
              decimal(result.allocatedBytes(), 1, "-"),
              result.samples(),
              result.batch()));
    }
    return table.toString();
  }

  static String csv(List<Measurement> results, int ranks) {
    StringBuilder csv =
        new StringBuilder("benchmark,bytes,ranks,median_us,p99_us,allocated_bytes,samples,batch\n");
    for (Measurement result : results) {
      csv.append(
          "%s,%s,%s,%s,%s,%s,%s,%s\n"
              .formatted(
                  result.name(),
                  result.bytes(),
                  ranks,
                  decimal(result.medianNanos() / 1e3, 4, ""),
                  decimal(result.p99Nanos() / 1e3, 4, ""),
                  decimal(result.allocatedBytes(), 2, ""),
                  result.samples(),
                  result.batch()));
    }
    return csv.toString();
  }

  private static String decimal(double value, int places, String unknown) {
    return Double.isFinite(value)
        ? String.format(Locale.ROOT, "%." + places + "f", value)
        : unknown;
  }
}
