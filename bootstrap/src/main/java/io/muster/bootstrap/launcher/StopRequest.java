package io.muster.bootstrap.launcher;

import io.muster.actors.checkpoint.ProcessCheckpoints;
import io.muster.bootstrap.process.ExitStatus;
import java.time.Duration;

/**
 * A signal's request that the job stop at a checkpoint, and the grace period that the job has for
 * that. No threads or clocks.
 */
final class StopRequest {
  private Duration grace;
  private int signal;
  private long waitedMillis;

  StopRequest(Duration grace) {
    this.grace = grace;
  }

  /** The program may have chosen another grace than the launcher knows of. */
  void setGrace(Duration chosen) {
    grace = chosen;
  }

  /** Tells whether this signal is the first. */
  boolean begin(int number) {
    boolean first = !isPending();
    signal = first ? number : signal;
    return first;
  }

  boolean isPending() {
    return signal != 0;
  }

  /** Tells whether the grace has run out. */
  boolean tick(long millis) {
    waitedMillis += isPending() ? millis : 0;
    return waitedMillis > grace.toMillis();
  }

  int overdueStatus() {
    return ExitStatus.ofSignal(signal);
  }

  String overdueReason() {
    return ProcessCheckpoints.overdue(grace);
  }
}
