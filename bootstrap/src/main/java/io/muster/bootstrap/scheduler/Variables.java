package io.muster.bootstrap.scheduler;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Environment variables. A blank one counts as unset, since templates often leave them so. */
record Variables(Map<String, String> all) {
  @Nullable String text(String name) {
    String value = all.get(name);
    return value == null || value.isBlank() ? null : value.strip();
  }

  /** Returns the value of the first of these that is set. */
  @Nullable String first(String... names) {
    return Arrays.stream(names).map(this::text).filter(Objects::nonNull).findFirst().orElse(null);
  }

  boolean has(String name) {
    return text(name) != null;
  }

  @Nullable Integer number(String name) {
    String value = text(name);
    if (value != null && !value.matches("\\d{1,9}")) {
      throw new IllegalStateException(
          "%s must be a whole number, not '%s'.".formatted(name, value));
    }
    return value == null ? null : Integer.valueOf(value);
  }

  @Override
  public String toString() {
    return all.keySet().toString();
  }
}
