package io.muster.runtime.codec;

import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * Describes the fields or constants that a class's bytes follow, so that a reader can check them.
 */
final class FieldLayout {
  private FieldLayout() {}

  /** Returns the text that travels beside the class's name. */
  static String labelOf(ValueKryo kryo, Class<?> type) {
    return layoutOf(type);
  }

  /** Throws unless this build's class can take the bytes that come with such a label. */
  static void check(ValueKryo kryo, Class<?> type, String label) {
    if (!label.equals(layoutOf(type))) {
      throw new IllegalArgumentException(
          type.getName()
              + " had other fields or constants where the value was written. Use the same build.");
    }
  }

  private static String layoutOf(Class<?> type) {
    Stream<String> parts;
    if (type.isEnum()) {
      parts = Stream.of(type.getEnumConstants()).map(constant -> ((Enum<?>) constant).name());
    } else if (type.isRecord()) {
      parts =
          Stream.of(type.getRecordComponents())
              .map(part -> part.getType().getName() + " " + part.getName());
    } else {
      parts =
          Stream.<Class<?>>iterate(
                  type, level -> level != null && !JdkClasses.contains(level), Class::getSuperclass)
              .flatMap(level -> Stream.of(level.getDeclaredFields()))
              .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
              .map(field -> field.getType().getName() + " " + field.getName())
              .sorted();
    }
    CRC32 hash = new CRC32();
    hash.update(parts.toList().toString().getBytes(StandardCharsets.UTF_8));
    return Long.toString(hash.getValue(), Character.MAX_RADIX);
  }
}
