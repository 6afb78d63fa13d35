package io.muster.bootstrap.launcher;

import io.muster.bootstrap.control.FromAgent;
import io.muster.bootstrap.control.ToAgent;

/**
 * The launcher's side of one remote host's lease. Each ping lets that host's JVMs run for a while
 * longer, and only one ping is unanswered at a time. Time is counted in the launcher's ticks, so a
 * pause of the launcher does not make the host look silent. No threads or clocks.
 */
final class Lease {
  private static final int CLOCK_SAMPLES = 32;

  private boolean awaited;
  private boolean revoked;
  private int missedTicks;

  /** What is left, at most, of any lease that has been given. */
  private long leftMillis;

  /**
   * Whether the lease was renewed since the last tick. The next tick then takes nothing off it,
   * since the renewal may have come at the very end of that tick.
   */
  private boolean renewed;

  private long shortestTripNanos = Long.MAX_VALUE;
  private long aheadNanos;
  private int samples;

  boolean isAwaited() {
    return awaited;
  }

  ToAgent.Ping ping(long nowNanos, long leaseMillis) {
    awaited = true;
    renewed |= leaseMillis > leftMillis;
    leftMillis = Math.max(leftMillis, leaseMillis);
    return new ToAgent.Ping(nowNanos, leaseMillis);
  }

  void answered(FromAgent.Pong pong, long nowNanos) {
    if (revoked) {
      return;
    }
    awaited = false;
    missedTicks = 0;
    samples++;
    long tripNanos = nowNanos - pong.pingNanos();
    if (tripNanos < shortestTripNanos) {
      shortestTripNanos = tripNanos;
      aheadNanos = pong.hostNanos() - (pong.pingNanos() + tripNanos / 2);
    }
  }

  /** Lets the lease run out, whatever the agent says from now on. */
  void revoke() {
    revoked = true;
    awaited = true;
  }

  /** Counts a tick, and tells whether the lease is certainly over. */
  boolean tick(long tickMillis) {
    leftMillis -= renewed ? 0 : tickMillis;
    renewed = false;
    missedTicks += awaited ? 1 : 0;
    return awaited && leftMillis < 0;
  }

  /** Tells whether the agent has let a whole tick pass without an answer, or is being let go. */
  boolean isLate() {
    return revoked || missedTicks > 1;
  }

  boolean wantsClockSample() {
    return !awaited && samples < CLOCK_SAMPLES;
  }

  /** Returns how far the host's clock is ahead, to within half the shortest round trip. */
  long aheadNanos() {
    return aheadNanos;
  }
}
