package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A constant of an enum to which either build may have appended others. No constant may move, since
 * sorted collections and tables depend on the ordinals.
 *
 * <p>In a value that may reach another build, the enum's layout lists the constants, each after a
 * comma. Otherwise, and in version 1, it is a hash of their names. A reader can check that hash
 * only if it has all of those constants.
 */
final class EnumConstantSerializer extends Serializer<Object> {
  private final Object[] constants;

  /** The enum's label in the value being read, from which a refusal takes a constant's name. */
  String label = "";

  EnumConstantSerializer(Class<?> type) {
    constants = type.getEnumConstants();
    setAcceptsNull(true);
    setImmutable(true);
  }

  static String layoutOf(Class<?> type, boolean listed) {
    return listed ? "," + String.join(",", namesOf(type)) : hashOf(namesOf(type));
  }

  /** Throws if the writer's constants differ from this build's, other than at the end. */
  static void check(Class<?> type, String layout) {
    List<String> own = namesOf(type);
    if (layout.startsWith(",")) {
      List<String> written = listedIn(layout);
      int common = Math.min(own.size(), written.size());
      if (own.subList(0, common).equals(written.subList(0, common))) {
        return;
      }
    } else {
      for (int count = own.size(); count >= 0; count--) {
        if (layout.equals(hashOf(own.subList(0, count)))) {
          return;
        }
      }
    }
    throw new IllegalArgumentException(
        type.getName()
            + " had other fields or constants where the value was written. Use the same build, or"
            + " add constants only at the end.");
  }

  @Override
  public void write(Kryo kryo, Output out, @Nullable Object value) {
    out.writeVarInt(value == null ? 0 : ((Enum<?>) value).ordinal() + 1, true);
  }

  @Override
  public @Nullable Object read(Kryo kryo, Input in, Class<?> type) {
    int ordinal = in.readVarInt(true) - 1;
    if (ordinal < -1 || ordinal >= constants.length) {
      List<String> written = listedIn(label);
      throw new IllegalArgumentException(
          "%s has no constant %.200s in this build."
              .formatted(
                  type.getName(),
                  ordinal >= 0 && ordinal < written.size() ? written.get(ordinal) : ordinal));
    }
    return ordinal < 0 ? null : constants[ordinal];
  }

  private static List<String> listedIn(String text) {
    int start = text.lastIndexOf('/') + 1;
    return Stream.of(text.substring(start).split(",", -1))
        .skip(1)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  private static List<String> namesOf(Class<?> type) {
    return Stream.of(type.getEnumConstants()).map(each -> ((Enum<?>) each).name()).toList();
  }

  private static String hashOf(List<String> names) {
    CRC32 hash = new CRC32();
    hash.update(names.toString().getBytes(StandardCharsets.UTF_8));
    return Long.toString(hash.getValue(), Character.MAX_RADIX);
  }
}
