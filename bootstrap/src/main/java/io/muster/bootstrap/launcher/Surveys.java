package io.muster.bootstrap.launcher;

import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.status.Snapshot;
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
final class Surveys {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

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
    if (reports.survey() == open.id) {
      open.answers.put(jvm, reports.reports());
      open.arrivals.release();
    }
  }

  synchronized Snapshot take(Supervisor supervisor) {
    Round open = new Round(round.id + 1);
    round = open;
    Map<Integer, Snapshot.Absentee> absentees = new HashMap<>();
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
          jvm.send(new ToJvm.Survey(open.id));
          asked++;
        }
        absentees.put(i, new Snapshot.Absentee(i, jvm.host(), jvm.rankIds, excuse(jvm)));
      }
    }
    try {
      boolean unused = open.arrivals.tryAcquire(asked, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    List<RankReport> reports = new ArrayList<>();
    open.answers.forEach(
        (jvm, answer) -> {
          absentees.remove(jvm);
          reports.addAll(answer);
        });
    reports.sort(Comparator.comparingInt(RankReport::id));
    return new Snapshot(
        reports,
        absentees.values().stream()
            .sorted(Comparator.comparingInt(Snapshot.Absentee::jvm))
            .toList());
  }

  private static String excuse(Jvm jvm) {
    if (jvm.left) {
      return "has finished and left the job";
    } else if (jvm.gone) {
      return jvm.cause();
    } else if (jvm.contact != null) {
      return "does not answer";
    }
    return jvm.connected ? "has not called Muster yet" : "is starting";
  }
}
