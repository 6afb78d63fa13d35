package io.muster.runtime.run;

import io.muster.Counters;
import io.muster.runtime.status.CounterValues;
import io.muster.runtime.transport.Transport;
import java.util.List;

/** Where one JVM's {@link Counters} come from. Guarded by the lock. */
public final class JvmCounters {
  private final Transport transport;
  private final Runs runs;
  private long deaths;
  private long recoveries;
  private long calls;
  private long failedCalls;
  private long callNanos;

  JvmCounters(Transport transport, Runs runs) {
    this.transport = transport;
    this.runs = runs;
  }

  void countDeath() {
    deaths++;
  }

  void countRecovery() {
    recoveries++;
  }

  void countCall(boolean failed, long nanos) {
    calls++;
    failedCalls += failed ? 1 : 0;
    callNanos += nanos;
  }

  public Counters read() {
    List<RankRun> ranks = runs.all().stream().flatMap(run -> run.rankRuns().stream()).toList();
    return new CounterValues(
        transport.sent().messages(),
        transport.received().messages(),
        transport.sent().bytes(),
        transport.received().bytes(),
        transport.backlog(),
        ranks.stream().mapToLong(rank -> rank.communicators().pendingReceives()).sum(),
        ranks.stream().mapToLong(rank -> rank.communicators().unreceivedMessages()).sum(),
        ranks.stream().mapToLong(RankRun::work).sum(),
        deaths,
        recoveries,
        calls,
        failedCalls,
        callNanos,
        runs.ownUnderWay());
  }
}
