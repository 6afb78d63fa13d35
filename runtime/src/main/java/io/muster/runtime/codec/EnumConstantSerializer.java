package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A constant of an enum to which either build may have appended others. No constant may move, since
 * sorted collections and tables depend on the ordinals.
 *
 * <p>The enum's label holds the number of its constants and a hash of their names, which a reader
 * with at least as many can check. For a reader with fewer, each constant's first use in a value
 * also gives its name.
 */
final class EnumConstantSerializer extends Serializer<Object> {
  private final Object[] constants;

  /** For each constant, the {@link ClassNames#valueNumber} of the last value that named it. */
  private final long[] namedIn;

  EnumConstantSerializer(Class<?> type) {
    constants = type.getEnumConstants();
    namedIn = new long[constants.length];
    setAcceptsNull(true);
    setImmutable(true);
  }

  static String labelOf(Class<?> type) {
    int count = type.getEnumConstants().length;
    return count + ";" + hashOf(type, count);
  }

  /** Throws if the label shows that the writer's constants differ, other than at their end. */
  static void check(Class<?> type, String label, int format) {
    int own = type.getEnumConstants().length;
    if (format == 1) {
      // This version gives the hash alone.
      for (int count = own; count >= 0; count--) {
        if (label.equals(hashOf(type, count))) {
          return;
        }
      }
    } else if (label.contains(";")) {
      String[] parts = label.split(";", 2);
      int count = Integer.parseInt(parts[0]);
      if (count > own || parts[1].equals(hashOf(type, count))) {
        return;
      }
    }
    throw new IllegalArgumentException(
        type.getName()
            + " had other fields or constants where the value was written. Use the same build, or"
            + " add constants only at the end.");
  }

  @Override
  public void write(Kryo kryo, Output out, @Nullable Object value) {
    if (!(value instanceof Enum<?> constant)) {
      out.writeVarInt(0, true);
      return;
    }
    int ordinal = constant.ordinal();
    long valueNumber = ((ValueKryo) kryo).names.valueNumber;
    if (namedIn[ordinal] == valueNumber) {
      out.writeVarInt(2 * ordinal + 1, true);
    } else {
      namedIn[ordinal] = valueNumber;
      out.writeVarInt(2 * ordinal + 2, true);
      out.writeString(constant.name());
    }
  }

  @Override
  public @Nullable Object read(Kryo kryo, Input in, Class<?> type) {
    int code = in.readVarInt(true);
    if (code == 0) {
      return null;
    }
    boolean ordinalOnly = ((ValueKryo) kryo).names.format() == 1;
    int ordinal = ordinalOnly ? code - 1 : (code - 1) >>> 1;
    String name = ordinalOnly || code % 2 != 0 ? null : in.readString();
    if (ordinal < 0
        || ordinal >= constants.length
        || (name != null && !name.equals(((Enum<?>) constants[ordinal]).name()))) {
      throw new IllegalArgumentException(
          "%s has no constant %.200sat position %d in this build."
              .formatted(type.getName(), name == null ? "" : name + " ", ordinal));
    }
    return constants[ordinal];
  }

  private static String hashOf(Class<?> type, int count) {
    Stream<String> names =
        Stream.of(type.getEnumConstants()).limit(count).map(each -> ((Enum<?>) each).name());
    CRC32 hash = new CRC32();
    hash.update(names.toList().toString().getBytes(StandardCharsets.UTF_8));
    return Long.toString(hash.getValue(), Character.MAX_RADIX);
  }
}
