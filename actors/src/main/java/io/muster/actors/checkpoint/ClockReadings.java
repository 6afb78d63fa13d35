package io.muster.actors.checkpoint;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.stream.DoubleStream;

/**
 * Tells whether a value that a loop has captured looks like a start time, which is a value that a
 * clock has shown while this process has been running.
 */
final class ClockReadings {
  /** The operating system gives the start of a process only to about a second. */
  private static final Instant START =
      ProcessHandle.current().info().startInstant().orElseGet(Instant::now).minusSeconds(2);

  /** A smaller whole number is more likely to be a parameter, whatever the clock says. */
  private static final double LEAST_WHOLE = 1e9;

  /**
   * Soon after a host has booted, {@link System#nanoTime} in seconds is as small as a constant such
   * as 273.15. A real reading has more digits than such a constant.
   */
  private static final int LEAST_DIGITS = 7;

  private ClockReadings() {}

  static boolean couldBe(Object value) {
    double number;
    if (value instanceof Instant instant) {
      number = instant.getEpochSecond();
    } else if (value instanceof Long || value instanceof Double || value instanceof Integer) {
      number = ((Number) value).doubleValue();
    } else {
      return false;
    }
    if (Math.abs(number) < LEAST_WHOLE && number == Math.rint(number)) {
      return false;
    }
    double epochSeconds = System.currentTimeMillis() / 1e3;
    double ageSeconds = epochSeconds - START.getEpochSecond();
    double monotonicSeconds = System.nanoTime() / 1e9;
    return DoubleStream.of(number, number / 1e3, number / 1e6, number / 1e9)
        .anyMatch(
            seconds ->
                isWithin(epochSeconds - seconds, ageSeconds)
                    || (isWithin(
                            monotonicSeconds - seconds, Math.min(ageSeconds, monotonicSeconds - 1))
                        && BigDecimal.valueOf(number).stripTrailingZeros().precision()
                            >= LEAST_DIGITS));
  }

  private static boolean isWithin(double agoSeconds, double ageSeconds) {
    return agoSeconds >= -0.001 && agoSeconds <= ageSeconds;
  }
}
