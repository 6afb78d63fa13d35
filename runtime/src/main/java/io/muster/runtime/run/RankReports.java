package io.muster.runtime.run;

import io.muster.runtime.communicator.Communicators;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.status.RankReport;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Says what this JVM's ranks are doing. Call it under the lock. */
public final class RankReports {
  private static final WaitReason NO_NEED = WaitReason.of("", List.of());

  private RankReports() {}

  public static List<RankReport> of(Engine engine) {
    List<RankReport> reports = new ArrayList<>();
    Set<LocalRank> shown = new HashSet<>();
    for (Run run : engine.runs().all()) {
      for (RankRun rankRun : run.rankRuns()) {
        if (rankRun.state() != RankRun.State.FORMING && rankRun.id() >= 0) {
          shown.add(rankRun.localRank());
          addReports(rankRun, reports);
        }
      }
    }
    String host = engine.host().hostOf(engine.jvm());
    String call = engine.runs().isOpening() ? "Job.run, until every JVM has called it" : "";
    for (LocalRank localRank : engine.localRanks().live()) {
      if (!shown.contains(localRank)) {
        String state = call.isEmpty() ? "idle" : "waiting";
        reports.add(
            new RankReport(localRank.id(), host, state, call, 0, List.of(), "", "", 0, 0, 0));
      }
    }
    return reports;
  }

  private static void addReports(RankRun rankRun, List<RankReport> reports) {
    Thread program = rankRun.thread();
    boolean programWaits = false;
    for (Wait wait : rankRun.engine().waits().all()) {
      if ((wait.owner != null ? wait.owner : wait.awaitable.scope()) == rankRun
          && !wait.awaitable.isSettled()) {
        programWaits |= wait.thread == program;
        reports.add(of(rankRun, wait));
      }
    }
    if (!programWaits) {
      String state =
          switch (rankRun.state()) {
            case RETURNED -> "returned";
            case DEAD -> "failed";
            case FORMING, RUNNING -> "running";
          };
      String line = program == null ? "" : rankRun.engine().host().whereIs(program).line();
      reports.add(report(rankRun, state, NO_NEED, 0, line));
    }
  }

  static RankReport of(RankRun rankRun, Wait wait) {
    EngineHost host = rankRun.engine().host();
    long waitedMillis = (host.nanoTime() - wait.sinceNanos) / 1_000_000;
    Whereabouts where = host.whereIs(Objects.requireNonNull(wait.thread));
    WaitReason reason = wait.awaitable.describeWait();
    if (!where.call().isEmpty()) {
      reason = WaitReason.of(where.call(), reason.waitsFor());
    }
    return report(rankRun, "waiting", reason, waitedMillis, where.line());
  }

  private static RankReport report(
      RankRun rank, String state, WaitReason waitReason, long waitedMillis, String line) {

    return new RankReport(
        rank.id(),
        rank.engine().host().hostOf(rank.incarnation().jvm()),
        state,
        waitReason.call(),
        waitedMillis,
        waitReason.waitsFor(),
        line,
        waitReason.nearMiss(),
        rank.read(Communicators::pendingReceives),
        rank.read(Communicators::unreceivedMessages),
        rank.work());
  }
}
