package io.muster.runtime.run;

import io.muster.Counters;
import io.muster.runtime.communicator.Communicators;
import io.muster.runtime.status.CounterValues;
import io.muster.runtime.transport.Transport;
import java.util.List;
import java.util.function.Function;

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

  private static long sum(List<RankRun> ranks, Function<Communicators, Integer> count) {
    return ranks.stream().mapToLong(rank -> rank.read(count)).sum();
  }

  public Counters read() {
    List<RankRun> ranks = runs.all().stream().flatMap(run -> run.rankRuns().stream()).toList();
    // First, since a rank adds its messages to the transport's totals when its lock is taken.
    long pendingReceives = sum(ranks, Communicators::pendingReceives);
    long unreceived = sum(ranks, Communicators::unreceivedMessages);
    return new CounterValues(
        transport.sent().messages(),
        transport.received().messages(),
        transport.sent().bytes(),
        transport.received().bytes(),
        transport.backlog(),
        pendingReceives,
        unreceived,
        ranks.stream().mapToLong(RankRun::work).sum(),
        deaths,
        recoveries,
        calls,
        failedCalls,
        callNanos,
        runs.ownUnderWay());
  }
}
