package io.muster.runtime.run;

import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Need;
import io.muster.runtime.status.RankReport;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Says what this JVM's ranks are doing. Call it under the lock. */
public final class Reports {
  private static final Need NO_NEED = Need.of("", List.of());

  private Reports() {}

  public static List<RankReport> of(Engine engine) {
    List<RankReport> reports = new ArrayList<>();
    Set<Resident> shown = new HashSet<>();
    for (Run run : engine.runs().all()) {
      for (Participant participant : run.participants()) {
        if (participant.state() != Participant.State.FORMING && participant.id() >= 0) {
          shown.add(participant.resident());
          addReports(participant, reports);
        }
      }
    }
    String host = engine.host().hostOf(engine.jvm());
    String call = engine.runs().isOpening() ? "Job.run, until every JVM has called it" : "";
    for (Resident resident : engine.residents().live()) {
      if (!shown.contains(resident)) {
        String state = call.isEmpty() ? "idle" : "waiting";
        reports.add(
            new RankReport(resident.id(), host, state, call, 0, List.of(), "", "", 0, 0, 0));
      }
    }
    return reports;
  }

  private static void addReports(Participant participant, List<RankReport> reports) {
    Thread program = participant.thread();
    boolean programWaits = false;
    for (Wait wait : participant.engine().waits().all()) {
      if ((wait.owner != null ? wait.owner : wait.awaitable.scope()) == participant
          && !wait.awaitable.isSettled()) {
        programWaits |= wait.thread == program;
        reports.add(of(participant, wait));
      }
    }
    if (!programWaits) {
      String state =
          switch (participant.state()) {
            case RETURNED -> "returned";
            case DEAD -> "failed";
            case FORMING, RUNNING -> "running";
          };
      String line = program == null ? "" : participant.engine().host().lineOf(program);
      reports.add(report(participant, state, NO_NEED, 0, line));
    }
  }

  static RankReport of(Participant participant, Wait wait) {
    Host host = participant.engine().host();
    long waitedMillis = (host.nanoTime() - wait.sinceNanos) / 1_000_000;
    String line = host.lineOf(Objects.requireNonNull(wait.thread));
    return report(participant, "waiting", wait.awaitable.need(), waitedMillis, line);
  }

  private static RankReport report(
      Participant rank, String state, Need need, long waitedMillis, String line) {
    int receives = 0;
    int unreceived = 0;
    for (Endpoint endpoint : rank.endpoints()) {
      receives += endpoint.messaging.pendingReceives();
      unreceived += endpoint.messaging.unreceived();
    }
    return new RankReport(
        rank.id(),
        rank.engine().host().hostOf(rank.place().jvm()),
        state,
        need.call(),
        waitedMillis,
        need.waitsFor(),
        line,
        need.nearMiss(),
        receives,
        unreceived,
        rank.work());
  }
}
