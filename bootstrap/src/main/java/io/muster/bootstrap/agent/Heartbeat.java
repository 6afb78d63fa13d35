package io.muster.bootstrap.agent;

import io.muster.runtime.settings.Setting;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * The pings of one JVM, and the verdict on a JVM that does not answer them. Silence is counted in
 * the agent's ticks, so a pause of the agent does not make the JVM look silent.
 *
 * <p>A JVM answers no ping while it collects garbage or stands at a breakpoint. So it is killed
 * only once it has also left the processor alone for the whole silence timeout. A busy JVM is given
 * {@value #BUSY_SILENCES} times as long, and time under a debugger does not count at all. No
 * threads or clocks.
 */
public final class Heartbeat {
  private static final int TICKS_PER_SILENCE = 10;
  private static final long SHORTEST_TICK_MILLIS = 10;
  private static final long LONGEST_TICK_MILLIS = 1500;
  private static final int BUSY_SILENCES = 40;

  /** The timers of an idle JVM take far less than this share of a core. */
  private static final int BUSY_PERCENT = 1;

  private boolean awaited;
  private int missedTicks;
  private long silentMillis;

  /** How long ago the JVM was last seen to work, and its processor time at that moment. */
  private long idleMillis;

  private long cpuMillis;

  /** What the agent should do after a tick. */
  enum Action {
    PING,
    WAIT,
    /** The timeout has passed, but the JVM is using the processor. */
    WAIT_FOR_WORK,
    WAIT_FOR_DEBUGGER,
    KILL_IDLE,
    KILL_BUSY
  }

  /** Returns how often to ping, and to count silence, under this silence timeout. */
  public static long tickMillis(long silenceMillis) {
    return Math.max(
        SHORTEST_TICK_MILLIS, Math.min(LONGEST_TICK_MILLIS, silenceMillis / TICKS_PER_SILENCE));
  }

  /** Returns the cause of a death by silence, as words that follow a rank's name. */
  public static String unanswered(long silenceMillis) {
    return "did not answer for " + describe(silenceMillis) + ", and was ended";
  }

  /** Returns what the user is told of an action, as words that follow a rank's name. */
  static String explain(Action action, long silenceMillis) {
    String longest = describe(BUSY_SILENCES * silenceMillis);
    return switch (action) {
      case PING, WAIT -> "";
      case WAIT_FOR_WORK ->
          "has not answered for %s but is using the processor, as in a long garbage collection; the job waits for it for up to %s"
              .formatted(describe(silenceMillis), longest);
      case WAIT_FOR_DEBUGGER -> "is held by a debugger; the job waits for it";
      case KILL_IDLE -> unanswered(silenceMillis);
      case KILL_BUSY ->
          "used the processor but did not answer for %s, which is %s times %s, and was ended"
              .formatted(longest, BUSY_SILENCES, Setting.SILENCE_TIMEOUT.key());
    };
  }

  private static String describe(long millis) {
    return Setting.describe(Duration.ofMillis(millis));
  }

  /** Calls {@code look} only if the JVM is late, so a JVM that answers costs nothing more. */
  Action tick(long tickMillis, long silenceMillis, Supplier<Activity> look) {
    if (!awaited) {
      awaited = true;
      return Action.PING;
    }
    Activity activity = look.get();
    boolean first = missedTicks++ == 0;
    boolean worked = 100 * (activity.cpuMillis() - cpuMillis) > BUSY_PERCENT * silenceMillis;
    if (first || worked) {
      cpuMillis = activity.cpuMillis();
    }
    if (activity.debugged()) {
      idleMillis = 0;
      return Action.WAIT_FOR_DEBUGGER;
    }
    silentMillis += tickMillis;
    idleMillis = worked && !first ? 0 : idleMillis + tickMillis;
    if (idleMillis >= silenceMillis) {
      return Action.KILL_IDLE;
    } else if (silentMillis >= BUSY_SILENCES * silenceMillis) {
      return Action.KILL_BUSY;
    }
    return silentMillis >= silenceMillis ? Action.WAIT_FOR_WORK : Action.WAIT;
  }

  void answered() {
    awaited = false;
    missedTicks = 0;
    silentMillis = 0;
    idleMillis = 0;
  }

  /** Tells whether the JVM has let a whole tick pass without an answer. */
  boolean isLate() {
    return missedTicks > 0;
  }
}
