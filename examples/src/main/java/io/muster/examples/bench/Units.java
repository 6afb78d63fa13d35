package io.muster.examples.bench;

import io.muster.examples.cli.UsageException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes and times, as people write them. */
final class Units {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,9})([a-z]*)");
  private static final Map<String, Long> BYTES =
      Map.of(
          "", 1L, "b", 1L, "k", 1L << 10, "kib", 1L << 10, "m", 1L << 20, "mib", 1L << 20, "g",
          1L << 30, "gib", 1L << 30);
  private static final Map<String, Long> NANOS = Map.of("ms", 1_000_000L, "s", 1_000_000_000L);

  private Units() {}

  static int parseBytes(String text) {
    long bytes = amount(text, BYTES);
    if (bytes < Double.BYTES || bytes > 1 << 30 || bytes % Double.BYTES != 0) {
      throw new UsageException(
          "a size cannot be '" + text + "': expected a multiple of 8 up to 1GiB, such as 64KiB");
    }
    return (int) bytes;
  }

  static long parseNanos(String option, String text) {
    long nanos = amount(text, NANOS);
    if (nanos < 1 || nanos > 3_600_000_000_000L) {
      throw new UsageException(
          option + " cannot be '" + text + "': expected a time from 1ms to 3600s, such as 500ms");
    }
    return nanos;
  }

  /** Returns 0 for text that is not an amount. */
  private static long amount(String text, Map<String, Long> units) {
    Matcher matcher = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
    return matcher.matches()
        ? Long.parseLong(matcher.group(1)) * units.getOrDefault(matcher.group(2), 0L)
        : 0;
  }

  static String size(long bytes) {
    if (bytes % (1 << 20) == 0) {
      return (bytes >> 20) + " MiB";
    }
    return bytes % (1 << 10) == 0 ? (bytes >> 10) + " KiB" : bytes + " B";
  }

  /** Writes three significant digits. */
  static String time(double nanos) {
    String[] units = {"ns", "µs", "ms", "s"};
    BigDecimal value = BigDecimal.valueOf(nanos).round(new MathContext(3));
    int unit = 0;
    for (; unit < units.length - 1 && value.doubleValue() >= 1000; unit++) {
      value = value.movePointLeft(3);
    }
    return value.stripTrailingZeros().toPlainString() + " " + units[unit];
  }
}
