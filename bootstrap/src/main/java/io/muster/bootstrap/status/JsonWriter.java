package io.muster.bootstrap.status;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Writes one JSON object, in ASCII, so that it reads the same in every locale. It has no {@code <},
 * so it can stand within a page's script element.
 */
public final class JsonWriter {
  private final StringBuilder text = new StringBuilder("{");

  public JsonWriter text(String key, String value) {
    return raw(key, quote(value));
  }

  public JsonWriter number(String key, long value) {
    return raw(key, Long.toString(value));
  }

  /** Adds a value that is JSON already. */
  public JsonWriter raw(String key, Object json) {
    text.append(text.length() > 1 ? ",\"" : "\"").append(key).append("\":").append(json);
    return this;
  }

  public static <T> String array(List<T> elements, Function<T, Object> json) {
    return elements.stream()
        .map(element -> json.apply(element).toString())
        .collect(Collectors.joining(",", "[", "]"));
  }

  public static String quote(String value) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c == '"' || c == '\\') {
        quoted.append('\\').append(c);
      } else if (c < ' ' || c > '~' || c == '<') {
        quoted.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"').toString();
  }

  @Override
  public String toString() {
    return text + "}";
  }
}
