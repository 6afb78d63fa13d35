package io.muster.bootstrap.launcher;

import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.JvmReport;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.status.JobStatus;
import io.muster.bootstrap.status.Stacks;
import io.muster.runtime.resilient.LoopProgress;
import io.muster.runtime.status.RankReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Asks every JVM what its ranks are doing. One query runs at a time. Thread-safe. */
final class StatusCollector {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  private volatile Round round = new Round(0);

  private static final class Round {
    final long id;
    final Map<Integer, List<RankReport>> answers = new ConcurrentHashMap<>();
    final Map<Integer, JvmReport> inspections = new ConcurrentHashMap<>();
    final Semaphore arrivals = new Semaphore(0);

    Round(long id) {
      this.id = id;
    }
  }

  void answered(int jvm, FromJvm.Reports reports) {
    Round open = round;
    if (reports.query() == open.id) {
      open.answers.put(jvm, reports.reports());
      open.arrivals.release();
    }
  }

  void answered(int jvm, FromJvm.Inspected inspected) {
    Round open = round;
    if (inspected.query() == open.id) {
      open.inspections.put(jvm, inspected.report());
    }
  }

  synchronized JobStatus take(Supervisor supervisor, boolean stacks) {
    Round open = new Round(round.id + 1);
    round = open;
    Map<Integer, JobStatus.Unanswered> unanswered = new HashMap<>();
    Map<Integer, Long> pids = new TreeMap<>();
    Set<Integer> registered = new HashSet<>();
    int asked = 0;
    synchronized (supervisor) {
      Set<Integer> laterIds = new HashSet<>();
      List<Jvm> jvms = supervisor.jvms();
      for (int i = jvms.size() - 1; i >= 0; i--) {
        Jvm jvm = jvms.get(i);
        boolean replaced = !laterIds.addAll(jvm.rankIds);
        if (jvm.gone && replaced) {
          continue;
        } else if (!jvm.gone && !jvm.left && (jvm.contact != null || (stacks && jvm.connected))) {
          jvm.send(new ToJvm.Query(open.id, stacks));
          asked++;
        }
        if (jvm.contact != null) {
          registered.add(i);
        }
        if (!jvm.gone && jvm.pid != 0) {
          pids.put(i, jvm.pid);
        }
        unanswered.put(i, new JobStatus.Unanswered(i, jvm.host(), jvm.rankIds, reason(jvm)));
      }
    }
    try {
      boolean unused = open.arrivals.tryAcquire(asked, TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Map<Integer, JvmReport> inspections = new TreeMap<>(open.inspections);
    List<JobStatus.RunningJvm> running = new ArrayList<>();
    pids.forEach(
        (jvm, pid) ->
            running.add(
                running(Objects.requireNonNull(unanswered.get(jvm)), pid, inspections.get(jvm))));
    List<RankReport> reports = new ArrayList<>();
    open.answers.forEach(
        (jvm, answer) -> {
          if (registered.contains(jvm)) {
            unanswered.remove(jvm);
          }
          reports.addAll(answer);
        });
    reports.sort(Comparator.comparingInt(RankReport::id));
    return new JobStatus(
        reports,
        unanswered.values().stream()
            .sorted(Comparator.comparingInt(JobStatus.Unanswered::jvm))
            .toList(),
        running,
        inspections.values().stream()
            .flatMap(report -> report.loops().stream())
            .sorted(Comparator.comparingInt(LoopProgress.Report::rank))
            .toList(),
        Stacks.merge(
            inspections.values().stream().flatMap(report -> report.stacks().stream()).toList()));
  }

  private static JobStatus.RunningJvm running(
      JobStatus.Unanswered jvm, long pid, @Nullable JvmReport report) {
    return new JobStatus.RunningJvm(
        jvm.jvm(),
        jvm.host(),
        jvm.rankIds(),
        pid,
        report == null ? JobStatus.UNKNOWN : report.heapUsedBytes(),
        report == null ? JobStatus.UNKNOWN : report.heapMaxBytes());
  }

  private static String reason(Jvm jvm) {
    if (jvm.left) {
      return "has finished and left the job";
    } else if (jvm.gone) {
      return jvm.cause();
    } else if (!jvm.excuse.isEmpty()) {
      return jvm.excuse;
    } else if (jvm.contact != null) {
      return "does not answer";
    }
    return jvm.connected
        ? "has not called Muster yet"
        : Objects.requireNonNullElse(jvm.debuggerWait(), "is starting");
  }
}
