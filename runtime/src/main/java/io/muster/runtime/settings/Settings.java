package io.muster.runtime.settings;

import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** A checked value for every {@link Setting}. Immutable. */
public final class Settings {
  private final Map<Setting, Object> values;

  private Settings(Map<Setting, Object> values) {
    this.values = values;
  }

  public static Settings defaults() {
    Map<Setting, Object> values = new EnumMap<>(Setting.class);
    for (Setting setting : Setting.values()) {
      values.put(setting, setting.parse(setting.fallback()));
    }
    return new Settings(values);
  }

  /**
   * Returns these settings with one changed.
   *
   * @throws IllegalArgumentException for an unknown key or a value that it does not take
   */
  public Settings with(String key, String value) {
    for (Setting setting : Setting.values()) {
      if (setting.key().equals(key)) {
        Map<Setting, Object> changed = new EnumMap<>(values);
        changed.put(setting, setting.parse(value));
        return new Settings(changed);
      }
    }
    String known =
        Arrays.stream(Setting.values()).map(Setting::key).collect(Collectors.joining(", "));
    throw new IllegalArgumentException(
        "unknown setting '%s'; the settings are %s".formatted(key, known));
  }

  public long number(Setting setting) {
    return (Long) value(setting);
  }

  public int count(Setting setting) {
    return Math.toIntExact(number(setting));
  }

  public Duration duration(Setting setting) {
    return (Duration) value(setting);
  }

  public String text(Setting setting) {
    return (String) value(setting);
  }

  private Object value(Setting setting) {
    return Objects.requireNonNull(values.get(setting));
  }
}
