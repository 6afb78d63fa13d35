package io.muster.bootstrap.status;

import io.muster.bootstrap.control.RankNames;
import io.muster.runtime.status.RankReport;
import io.muster.runtime.status.StatusTable;
import java.util.List;

/** What every rank of a job is doing at one moment. */
public record JobStatus(List<RankReport> reports, List<Unanswered> unanswered) {
  /**
   * A JVM that gave no report.
   *
   * @param rankIds none for a spare
   * @param reason words that follow its name, such as "does not answer"
   */
  public record Unanswered(int jvm, String host, List<Integer> rankIds, String reason) {
    String line() {
      return "JVM %s on %s (%s) %s"
          .formatted(jvm, host, rankIds.isEmpty() ? "a spare" : RankNames.of(rankIds), reason);
    }

    JsonWriter json() {
      return new JsonWriter()
          .number("jvm", jvm)
          .text("host", host)
          .raw("ranks", JsonWriter.array(rankIds, id -> id))
          .text("reason", reason);
    }
  }

  public String text() {
    return StatusTable.render(reports, unanswered.stream().map(Unanswered::line).toList())
        .stripTrailing();
  }

  public String json() {
    return new JsonWriter()
        .raw("ranks", JsonWriter.array(reports, JobStatus::json))
        .raw("unanswered", JsonWriter.array(unanswered, Unanswered::json))
        .toString();
  }

  private static JsonWriter json(RankReport report) {
    return new JsonWriter()
        .number("id", report.id())
        .text("host", report.host())
        .text("state", report.state())
        .text("call", report.call())
        .number("waitedMillis", report.waitedMillis())
        .raw("waitsFor", JsonWriter.array(report.waitsFor(), id -> id))
        .text("line", report.line())
        .text("nearMiss", report.nearMiss())
        .number("pendingReceives", report.pendingReceives())
        .number("unreceivedMessages", report.unreceivedMessages())
        .number("pendingTasks", report.pendingTasks());
  }
}
