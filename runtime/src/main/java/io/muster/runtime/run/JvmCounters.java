package io.muster.runtime.run;

import io.muster.Counters;
import io.muster.runtime.communicator.Communicators;
import io.muster.runtime.status.CounterValues;
import io.muster.runtime.transport.Transport;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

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
    Reading reading = new Reading();
    Counters counters;
    do {
      counters = reading.advance();
    } while (counters == null);
    return counters;
  }

  /** A reading that visits a few runs at a time, so that its reader can free the lock between. */
  public final class Reading {
    private final Iterator<Run> unread = runs.all().iterator();
    private long pendingReceives;
    private long unreceived;
    private long pendingTasks;

    /** Returns null until every run has been visited. */
    public @Nullable Counters advance() {
      // The ranks are read before the totals, since taking a rank's lock adds its messages to
      // those.
      for (int i = 0; i < OffLock.SLICE && unread.hasNext(); i++) {
        for (RankRun rank : unread.next().rankRuns()) {
          pendingReceives += rank.read(Communicators::pendingReceives);
          unreceived += rank.read(Communicators::unreceivedMessages);
          pendingTasks += rank.work();
        }
      }
      return unread.hasNext()
          ? null
          : new CounterValues(
              transport.sent().messages(),
              transport.received().messages(),
              transport.sent().bytes(),
              transport.received().bytes(),
              transport.backlog() + runs.calls().backlog(),
              pendingReceives,
              unreceived,
              pendingTasks,
              deaths,
              recoveries,
              calls,
              failedCalls,
              callNanos,
              runs.ownUnderWay());
    }
  }

  public Reading beginReading() {
    return new Reading();
  }
}
