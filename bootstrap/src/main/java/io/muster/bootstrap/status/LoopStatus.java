package io.muster.bootstrap.status;

import io.muster.runtime.resilient.LoopProgress;
import io.muster.runtime.resilient.LoopProgress.Report;
import io.muster.runtime.status.StatusTable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Shows how far the job's {@code Resilient} loops have come. */
final class LoopStatus {
  private LoopStatus() {}

  /** Returns a line for each loop, with the figures of the rank that is furthest behind. */
  static List<String> lines(List<Report> reports) {
    return reports.stream()
        .collect(
            Collectors.groupingBy(
                report -> report.loop() + " " + report.name(),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .stream()
        .map(LoopStatus::line)
        .toList();
  }

  private static String line(List<Report> ranks) {
    Report last = ranks.stream().min(Comparator.comparingLong(Report::step)).orElseThrow();
    return "loop %s%s of %s: step %s%s, %s steps/s, last checkpoint at step %s, %s s ago%s"
        .formatted(
            last.loop(),
            last.name().isEmpty() ? "" : " (" + JobStatus.printable(last.name()) + ")",
            StatusTable.ranks(ranks.stream().map(Report::rank).toList()),
            last.step(),
            last.maxSteps() == Long.MAX_VALUE ? "" : " of " + last.maxSteps(),
            rate(last),
            last.savedStep(),
            last.savedMillisAgo() / 1000,
            last.stepOnDisk() == LoopProgress.NONE
                ? ""
                : ", step " + last.stepOnDisk() + " on disk");
  }

  private static String rate(Report report) {
    return BigDecimal.valueOf(report.stepsPerSecond())
        .round(new MathContext(3))
        .stripTrailingZeros()
        .toPlainString();
  }

  static JsonWriter json(Report report) {
    return new JsonWriter()
        .number("rank", report.rank())
        .number("loop", report.loop())
        .text("name", report.name())
        .number("step", report.step())
        .number("maxSteps", report.maxSteps())
        .raw("stepsPerSecond", rate(report))
        .number("checkpointStep", report.savedStep())
        .number("checkpointAgeMillis", report.savedMillisAgo())
        .number("diskStep", report.stepOnDisk());
  }
}
