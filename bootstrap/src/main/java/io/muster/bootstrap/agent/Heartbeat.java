package io.muster.bootstrap.agent;

import io.muster.runtime.settings.Setting;
import java.time.Duration;

/**
 * The pings of one JVM. Silence is counted in the agent's ticks, so a pause of the agent is held
 * against nobody. No threads or clocks.
 */
public final class Heartbeat {
  private static final int TICKS_PER_SILENCE = 10;
  private static final long SHORTEST_TICK_MILLIS = 10;
  private static final long LONGEST_TICK_MILLIS = 1500;

  private boolean awaited;
  private long silentMillis;
  private int missedTicks;

  /** What a tick calls for. */
  enum Step {
    PING,
    WAIT,
    KILL
  }

  /** Returns how often to ping, and to count silence, under this silence timeout. */
  public static long tickMillis(long silenceMillis) {
    return Math.max(
        SHORTEST_TICK_MILLIS, Math.min(LONGEST_TICK_MILLIS, silenceMillis / TICKS_PER_SILENCE));
  }

  /** Returns the cause of a death by silence, which reads on from a rank's name. */
  public static String unanswered(long silenceMillis) {
    return "did not answer for "
        + Setting.describe(Duration.ofMillis(silenceMillis))
        + ", and was ended";
  }

  Step tick(long tickMillis, long silenceMillis) {
    if (!awaited) {
      awaited = true;
      return Step.PING;
    }
    silentMillis += tickMillis;
    missedTicks++;
    return silentMillis >= silenceMillis ? Step.KILL : Step.WAIT;
  }

  void answered() {
    awaited = false;
    silentMillis = 0;
    missedTicks = 0;
  }

  /** Tells whether the JVM has let a whole tick pass without an answer. */
  boolean isLate() {
    return missedTicks > 0;
  }
}
