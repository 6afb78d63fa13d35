package io.muster.runtime.settings;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Every {@code muster.*} setting, with its default and the values it takes. */
public enum Setting {
  ADDRESS("", text -> text),
  BARRIER_BYTES("256MiB", bytes(1 << 10, Long.MAX_VALUE)),
  BUFFER_BYTES("4MiB", bytes(0, 1 << 30)),
  CHECKPOINT_ARGUMENTS("same", oneOf("same", "any")),
  CHECKPOINT_DIR("", text -> Path.of(text).toString()),
  CHECKPOINT_GRACE("1m", Setting::parseDuration),
  CHECKPOINT_RESUME("auto", Setting::parseResume),
  CHECKPOINTS_KEPT("2", count(1, 1_000_000)),
  CLUSTER_PORT("0", count(0, 65_535)),
  DEADLOCK("fail", oneOf("fail", "strict", "log", "off")),
  ENCRYPT("auto", oneOf("auto", "on", "off")),
  EVENT_BYTES("1GiB", bytes(1 << 10, Long.MAX_VALUE)),
  FRAME_BYTES("64KiB", bytes(256, 64 << 10)),
  JOIN_TIMEOUT("2m", Setting::parseDuration),
  LINK("auto", oneOf("auto", "tcp", "pekko")),
  LOOP_RESULT_BYTES("64MiB", bytes(0, Long.MAX_VALUE)),
  MAX_CALLS("1024", count(1, 1_000_000)),
  MAX_PENDING("2000000", count(1, Integer.MAX_VALUE)),
  MAX_WORKERS("10000", count(1, 1_000_000)),
  OBJECT_DEPTH("500", count(1, 100_000)),
  OBJECTS("any", oneOf("any", "registered")),
  QUEUE_BYTES("16MiB", bytes(1 << 10, Long.MAX_VALUE)),
  SHARED_MEMORY_DIR("/dev/shm", text -> text),
  SILENCE_TIMEOUT("15s", Setting::parseDuration),
  STOP_TIMEOUT("10s", Setting::parseDuration),
  WORKERS("0", count(0, 100_000));

  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,18})\\s*([a-z]*)");

  private final String fallback;

  @SuppressWarnings("ImmutableEnumChecker") // The parsers hold no state.
  private final Function<String, Object> parser;

  Setting(String fallback, Function<String, Object> parser) {
    this.fallback = fallback;
    this.parser = parser;
  }

  public String key() {
    return "muster." + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public String fallback() {
    return fallback;
  }

  Object parse(String text) {
    try {
      return parser.apply(text.strip());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "%s cannot be '%s': %s".formatted(key(), text, e.getMessage()), e);
    }
  }

  /** Reads {@code 500ms}, {@code 90s}, {@code 2m} or {@code 1h}; a bare number is seconds. */
  public static Duration parseDuration(String text) {
    Map<String, Long> units =
        Map.of("ms", 1L, "", 1000L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L);
    long millis = amount(text, units, "a duration such as 500ms, 90s, 2m or 1h");
    if (millis < 1 || millis > Duration.ofDays(3650).toMillis()) {
      throw new IllegalArgumentException("expected a duration from 1ms to ten years");
    }
    return Duration.ofMillis(millis);
  }

  private static String parseResume(String text) {
    String choice = text.toLowerCase(Locale.ROOT);
    if (!choice.matches("auto|latest|none|\\d{1,18}")) {
      throw new IllegalArgumentException("expected auto, latest, none or a checkpoint's number");
    }
    return choice;
  }

  private static Function<String, Object> bytes(long min, long max) {
    Map<String, Long> units =
        Map.of(
            "", 1L, "b", 1L, "k", 1L << 10, "kib", 1L << 10, "m", 1L << 20, "mib", 1L << 20, "g",
            1L << 30, "gib", 1L << 30);
    return text -> within(amount(text, units, "a size such as 8192, 64KiB or 4MiB"), min, max);
  }

  private static Function<String, Object> count(long min, long max) {
    return text -> within(amount(text, Map.of("", 1L), "a whole number"), min, max);
  }

  private static Function<String, Object> oneOf(String... choices) {
    return text -> {
      String choice = text.toLowerCase(Locale.ROOT);
      if (!List.of(choices).contains(choice)) {
        throw new IllegalArgumentException("expected one of " + String.join(", ", choices));
      }
      return choice;
    };
  }

  private static long amount(String text, Map<String, Long> units, String expected) {
    Matcher matcher = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
    Long unit = matcher.matches() ? units.get(matcher.group(2)) : null;
    if (unit == null || Long.parseLong(matcher.group(1)) > Long.MAX_VALUE / unit) {
      throw new IllegalArgumentException("expected " + expected);
    }
    return Long.parseLong(matcher.group(1)) * unit;
  }

  private static long within(long value, long min, long max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException("expected a value from %s to %s".formatted(min, max));
    }
    return value;
  }

  /** Writes a duration for people, as {@code 15 s} or {@code 500 ms}. */
  public static String describe(Duration time) {
    return time.toMillisPart() == 0 ? time.toSeconds() + " s" : time.toMillis() + " ms";
  }
}
