package io.muster.bootstrap.launcher;

import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToJvm;

/**
 * The pings of one JVM. Only one is ever unanswered, so a JVM that has been silent for longer than
 * the lease in that ping has halted itself, whichever direction failed. Silence is counted in the
 * launcher's ticks, so a pause of the launcher is held against nobody.
 */
final class Pulse {
  private static final int CLOCK_SAMPLES = 32;

  private boolean awaited;
  private boolean revoked;
  private long silentMillis;
  private int missedTicks;
  private long sentLeaseMillis;
  private long heldLeaseMillis;
  private long shortestTripNanos = Long.MAX_VALUE;
  private long aheadNanos;
  private int samples;

  boolean isAwaited() {
    return awaited;
  }

  ToJvm.Ping ping(long nowNanos, long leaseMillis, boolean remote) {
    awaited = true;
    sentLeaseMillis = leaseMillis;
    return new ToJvm.Ping(nowNanos, remote ? leaseMillis : 0);
  }

  void answered(FromJvm.Pong pong, long nowNanos) {
    if (revoked) {
      return;
    }
    awaited = false;
    silentMillis = 0;
    missedTicks = 0;
    heldLeaseMillis = sentLeaseMillis;
    samples++;
    long tripNanos = nowNanos - pong.pingNanos();
    if (tripNanos < shortestTripNanos) {
      shortestTripNanos = tripNanos;
      aheadNanos = pong.jvmNanos() - (pong.pingNanos() + tripNanos / 2);
    }
  }

  /** Lets the lease run out, whatever the JVM says from now on. */
  void revoke() {
    revoked = true;
    awaited = true;
  }

  /** Counts a tick without an answer, and tells whether the lease is certainly over. */
  boolean missed(long tickMillis) {
    // The first tick may have come right after the ping.
    boolean over = silentMillis > Math.max(sentLeaseMillis, heldLeaseMillis);
    silentMillis += tickMillis;
    missedTicks++;
    return over;
  }

  /** Tells whether the JVM has let a whole tick pass without an answer, or is being let go. */
  boolean isLate() {
    return revoked || missedTicks > 1;
  }

  boolean wantsClockSample() {
    return !awaited && samples < CLOCK_SAMPLES;
  }

  /** Returns how far the JVM's clock is ahead, to within half the shortest round trip. */
  long aheadNanos() {
    return aheadNanos;
  }
}
