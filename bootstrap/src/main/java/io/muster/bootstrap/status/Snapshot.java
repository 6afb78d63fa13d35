package io.muster.bootstrap.status;

import io.muster.bootstrap.control.RankNames;
import io.muster.runtime.status.RankReport;
import io.muster.runtime.status.StatusTable;
import java.util.List;

/** What every rank of a job is doing at one moment. */
public record Snapshot(List<RankReport> reports, List<Absentee> absentees) {
  /**
   * A JVM that gave no report.
   *
   * @param rankIds none for a spare
   * @param reason words that follow its name, such as "does not answer"
   */
  public record Absentee(int jvm, String host, List<Integer> rankIds, String reason) {
    String line() {
      return "JVM %d on %s (%s) %s"
          .formatted(jvm, host, rankIds.isEmpty() ? "a spare" : RankNames.of(rankIds), reason);
    }

    Json json() {
      return new Json()
          .number("jvm", jvm)
          .text("host", host)
          .raw("ranks", Json.array(rankIds, id -> id))
          .text("reason", reason);
    }
  }

  public String text() {
    return StatusTable.render(reports, absentees.stream().map(Absentee::line).toList())
        .stripTrailing();
  }

  public String json() {
    return new Json()
        .raw("ranks", Json.array(reports, Snapshot::json))
        .raw("unanswered", Json.array(absentees, Absentee::json))
        .toString();
  }

  private static Json json(RankReport report) {
    return new Json()
        .number("id", report.id())
        .text("host", report.host())
        .text("state", report.state())
        .text("call", report.call())
        .number("waitedMillis", report.waitedMillis())
        .raw("waitsFor", Json.array(report.waitsFor(), id -> id))
        .text("line", report.line())
        .text("nearMiss", report.nearMiss())
        .number("pendingReceives", report.pendingReceives())
        .number("unreceivedMessages", report.unreceivedMessages())
        .number("pendingTasks", report.pendingTasks());
  }
}
