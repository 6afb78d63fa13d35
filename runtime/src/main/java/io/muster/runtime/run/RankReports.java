package io.muster.runtime.run;

import io.muster.runtime.communicator.Communicators;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.status.RankReport;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says what this JVM's ranks are doing. What the engine knows is noted under the lock, and the
 * threads' stacks are read afterwards without it.
 */
public final class RankReports {
  private static final WaitReason NO_NEED = WaitReason.of("", List.of());
  private static final WaitReason IN_TASK = WaitReason.of("a task", List.of());

  private final Engine engine;
  private final List<RankReport> reports = new ArrayList<>();

  /** The thread that each report is about, if any. */
  private final List<@Nullable Thread> threads = new ArrayList<>();

  private final Set<LocalRank> shown = new HashSet<>();

  private RankReports(Engine engine) {
    this.engine = engine;
  }

  /** Call it without the lock. */
  public static List<RankReport> of(Engine engine) {
    RankReports all = new RankReports(engine);
    engine
        .driver()
        .locked(
            () -> {
              engine.runs().all().forEach(all::addRun);
              all.addIdleRanks();
            });
    all.readStacks();
    return all.reports;
  }

  /** Call it under the lock, which it does not keep. The receiver runs under the lock. */
  static void gather(Engine engine, Consumer<List<RankReport>> receiver) {
    RankReports all = new RankReports(engine);
    Runs runs = engine.runs();
    runs.visitAll(
        all::addRun,
        () -> {
          all.addIdleRanks();
          runs.offLock().run(all::readStacks, () -> receiver.accept(all.reports));
        });
  }

  private void addRun(Run run) {
    List<Wait> waits = Waits.oldestFirst(run);
    for (RankRun rankRun : run.rankRuns()) {
      if (rankRun.state() != RankRun.State.FORMING && rankRun.id() >= 0) {
        shown.add(rankRun.localRank());
        addRank(rankRun, waits);
      }
    }
  }

  private void addRank(RankRun rankRun, List<Wait> waits) {
    Thread program = rankRun.thread();
    Set<Thread> tasks = rankRun.read(Communicators::taskThreads);
    boolean programWaits = false;
    for (Wait wait : waits) {
      if ((wait.owner != null ? wait.owner : wait.awaitable.scope()) == rankRun
          && !wait.awaitable.isSettled()) {
        programWaits |= wait.thread == program;
        tasks.remove(wait.thread);
        add(of(rankRun, wait), wait.thread);
      }
    }
    if (!programWaits) {
      String state =
          switch (rankRun.state()) {
            case RETURNED -> "returned";
            case DEAD -> "failed";
            case FORMING, RUNNING -> "running";
          };
      add(report(rankRun, state, NO_NEED, 0), program);
    }
    tasks.forEach(task -> add(report(rankRun, "running", IN_TASK, 0), task));
  }

  private void addIdleRanks() {
    String host = engine.host().hostOf(engine.jvm());
    String call = engine.runs().isOpening() ? "Job.run, until every JVM has called it" : "";
    String state = call.isEmpty() ? "idle" : "waiting";
    for (LocalRank rank : engine.localRanks().live()) {
      if (!shown.contains(rank)) {
        add(new RankReport(rank.id(), host, state, call, 0, List.of(), "", "", 0, 0, 0), null);
      }
    }
  }

  private void add(RankReport report, @Nullable Thread thread) {
    reports.add(report);
    threads.add(thread);
  }

  private void readStacks() {
    for (int i = 0; i < reports.size(); i++) {
      Thread thread = threads.get(i);
      if (thread != null) {
        reports.set(i, placed(reports.get(i), engine.host().whereIs(thread)));
      }
    }
  }

  /** Returns the report of a wait, without what only its thread's stack can tell. */
  static RankReport of(RankRun rankRun, Wait wait) {
    long waitedMillis = (rankRun.engine().host().nanoTime() - wait.sinceNanos) / 1_000_000;
    return report(rankRun, "waiting", wait.awaitable.describeWait(), waitedMillis);
  }

  /** Adds the line of user code, and names a wait after the outer call that it is part of. */
  static RankReport placed(RankReport report, Whereabouts place) {
    boolean inner = report.state().equals("waiting") && !place.call().isEmpty();
    return new RankReport(
        report.id(),
        report.host(),
        report.state(),
        inner ? place.call() : report.call(),
        report.waitedMillis(),
        report.waitsFor(),
        place.line(),
        inner ? "" : report.nearMiss(),
        report.pendingReceives(),
        report.unreceivedMessages(),
        report.pendingTasks());
  }

  private static RankReport report(
      RankRun rank, String state, WaitReason waitReason, long waitedMillis) {
    return new RankReport(
        rank.id(),
        rank.engine().host().hostOf(rank.incarnation().jvm()),
        state,
        waitReason.call(),
        waitedMillis,
        waitReason.waitsFor(),
        "",
        waitReason.nearMiss(),
        rank.read(Communicators::pendingReceives),
        rank.read(Communicators::unreceivedMessages),
        rank.work());
  }
}
