package io.muster.bootstrap.status;

import io.muster.bootstrap.control.JvmReport;
import io.muster.runtime.resilient.LoopProgress;
import io.muster.runtime.status.RankReport;
import io.muster.runtime.status.StatusTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** What every rank of a job is doing at one moment. */
public record JobStatus(
    List<RankReport> reports,
    List<Unanswered> unanswered,
    List<RunningJvm> jvms,
    List<LoopProgress.Report> loops,
    List<JvmReport.Stack> stacks) {
  /** In place of a heap's size: the JVM has not said. */
  public static final long UNKNOWN = -1;

  private static final int MAX_JVM_LINES = 16;

  /**
   * A JVM whose process is running.
   *
   * @param rankIds none for a spare
   */
  public record RunningJvm(
      int jvm,
      String host,
      List<Integer> rankIds,
      long pid,
      long heapUsedBytes,
      long heapMaxBytes) {
    String line() {
      String heap =
          heapMaxBytes == UNKNOWN
              ? ""
              : ", heap %s of %s MiB".formatted(heapUsedBytes >> 20, heapMaxBytes >> 20);
      return name(jvm, host, rankIds) + ": pid " + pid + heap;
    }

    /**
     * A JVM that has not answered counts as full, so that it is listed first among those to look
     * into.
     */
    double fullness() {
      return (double) heapUsedBytes / (double) heapMaxBytes;
    }

    JsonWriter json() {
      return identity(jvm, host, rankIds)
          .number("pid", pid)
          .number("heapUsedBytes", heapUsedBytes)
          .number("heapMaxBytes", heapMaxBytes);
    }
  }

  /**
   * A JVM that gave no report.
   *
   * @param rankIds none for a spare
   * @param reason words that follow its name, such as "does not answer"
   */
  public record Unanswered(int jvm, String host, List<Integer> rankIds, String reason) {
    String line() {
      return name(jvm, host, rankIds) + " " + reason;
    }

    JsonWriter json() {
      return identity(jvm, host, rankIds).text("reason", reason);
    }
  }

  private static String name(int jvm, String host, List<Integer> rankIds) {
    return "JVM %s on %s (%s)"
        .formatted(jvm, host, rankIds.isEmpty() ? "a spare" : StatusTable.ranks(rankIds));
  }

  private static JsonWriter identity(int jvm, String host, List<Integer> rankIds) {
    return new JsonWriter()
        .number("jvm", jvm)
        .text("host", host)
        .raw("ranks", JsonWriter.array(rankIds, id -> id));
  }

  /** Keeps a name that the user chose from breaking a line or steering a terminal. */
  public static String printable(String name) {
    return name.replaceAll("\\p{Cntrl}", "?");
  }

  public String text() {
    List<String> paragraphs = new ArrayList<>();
    paragraphs.add(
        StatusTable.render(reports, unanswered.stream().map(Unanswered::line).toList())
            .stripTrailing());
    paragraphs.add(String.join("\n", LoopStatus.lines(loops)));
    paragraphs.add(jvmLines());
    stacks.forEach(stack -> paragraphs.add(Stacks.text(stack)));
    paragraphs.removeIf(String::isEmpty);
    return String.join("\n\n", paragraphs);
  }

  private String jvmLines() {
    String lines =
        jvms.stream()
            .sorted(Comparator.comparingDouble(RunningJvm::fullness).reversed())
            .limit(MAX_JVM_LINES)
            .sorted(Comparator.comparingInt(RunningJvm::jvm))
            .map(RunningJvm::line)
            .collect(Collectors.joining("\n"));
    return jvms.size() <= MAX_JVM_LINES
        ? lines
        : lines
            + "\nand %s JVMs whose heaps are no fuller; `muster status --json` lists all"
                .formatted(jvms.size() - MAX_JVM_LINES);
  }

  public String json() {
    return new JsonWriter()
        .raw("ranks", JsonWriter.array(reports, JobStatus::json))
        .raw("unanswered", JsonWriter.array(unanswered, Unanswered::json))
        .raw("jvms", JsonWriter.array(jvms, RunningJvm::json))
        .raw("loops", JsonWriter.array(loops, LoopStatus::json))
        .raw("stacks", JsonWriter.array(stacks, Stacks::json))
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
