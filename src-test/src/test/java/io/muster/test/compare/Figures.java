package io.muster.test.compare;

import java.util.List;

/** The CSV that {@code muster bench} and its twins write. */
record Figures(String csv) {
  /** Takes a case as {@code --only} does: {@code barrier} or {@code roundtrip:8}. */
  double medianMicros(String benchCase) {
    return cell(benchCase, "median_us");
  }

  double p99Micros(String benchCase) {
    return cell(benchCase, "p99_us");
  }

  double allocatedBytes(String benchCase) {
    return cell(benchCase, "allocated_bytes");
  }

  private double cell(String benchCase, String column) {
    String start = (benchCase.contains(":") ? benchCase.replace(':', ',') : benchCase + ",0") + ",";
    return Double.parseDouble(cells(start).get(cells("benchmark,").indexOf(column)));
  }

  private List<String> cells(String start) {
    return csv.lines()
        .filter(line -> line.startsWith(start))
        .map(line -> List.of(line.split(",", -1)))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("no line '" + start + "...' in:\n" + csv));
  }
}
