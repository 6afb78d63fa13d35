package io.muster.bootstrap.launcher;

import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.status.JobStatus;
import io.muster.runtime.status.RankReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Asks every JVM what its ranks are doing. One survey runs at a time. Thread-safe. */
final class StatusCollector {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  private volatile Round round = new Round(0);

  private static final class Round {
    final long id;
    final Map<Integer, List<RankReport>> answers = new ConcurrentHashMap<>();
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

  synchronized JobStatus take(Supervisor supervisor) {
    Round open = new Round(round.id + 1);
    round = open;
    Map<Integer, JobStatus.Unanswered> unanswered = new HashMap<>();
    int asked = 0;
    synchronized (supervisor) {
      Set<Integer> laterIds = new HashSet<>();
      List<Jvm> jvms = supervisor.jvms();
      for (int i = jvms.size() - 1; i >= 0; i--) {
        Jvm jvm = jvms.get(i);
        boolean replaced = !laterIds.addAll(jvm.rankIds);
        if (jvm.gone && replaced) {
          continue;
        } else if (!jvm.gone && !jvm.left && jvm.contact != null) {
          jvm.send(new ToJvm.Query(open.id));
          asked++;
        }
        unanswered.put(i, new JobStatus.Unanswered(i, jvm.host(), jvm.rankIds, reason(jvm)));
      }
    }
    try {
      boolean unused = open.arrivals.tryAcquire(asked, TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    List<RankReport> reports = new ArrayList<>();
    open.answers.forEach(
        (jvm, answer) -> {
          unanswered.remove(jvm);
          reports.addAll(answer);
        });
    reports.sort(Comparator.comparingInt(RankReport::id));
    return new JobStatus(
        reports,
        unanswered.values().stream()
            .sorted(Comparator.comparingInt(JobStatus.Unanswered::jvm))
            .toList());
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
    return jvm.connected ? "has not called Muster yet" : "is starting";
  }
}
