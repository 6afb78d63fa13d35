package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A constant of an enum to which either build may have appended others. No constant may move, since
 * sorted collections and tables depend on the ordinals.
 *
 * <p>In a value that may reach another build, the enum's layout lists the constants, each after a
 * comma. Otherwise, and in version 1, it is a hash of their names. A reader can check that hash
 * only if it has all of those constants.
 *
 * <p>A later JDK also inserts constants into its own enums, which no user can prevent. Where those
 * are listed, the reader matches them by name, provided that the ones it knows keep their order.
 */
final class EnumConstantSerializer extends Serializer<Object> {
  private final Object[] constants;

  /** The enum's label in the value being read. */
  private String label = "";

  /** The constants that the label lists, if it does. */
  private List<String> written = List.of();

  /** This build's constant for each of the writer's ordinals, or null where it has none. */
  private @Nullable Object[] byOrdinal;

  EnumConstantSerializer(Class<?> type) {
    constants = type.getEnumConstants();
    byOrdinal = constants;
    setAcceptsNull(true);
    setImmutable(true);
  }

  static String layoutOf(Class<?> type, boolean listed) {
    return listed ? "," + String.join(",", namesOf(type)) : hashOf(namesOf(type));
  }

  /** Throws if the writer's constants differ from this build's more than the reader can bear. */
  static void check(Class<?> type, String layout, Serializer<?> reader) {
    List<String> own = namesOf(type);
    if (layout.startsWith(",")) {
      List<String> written = listedIn(layout);
      int common = Math.min(own.size(), written.size());
      boolean byName = JdkClasses.contains(type) && reader instanceof EnumConstantSerializer;
      if (byName
          ? shared(own, written).equals(shared(written, own))
          : own.subList(0, common).equals(written.subList(0, common))) {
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

  /** Reads the ordinals that follow as those of a writer with this label. */
  void follow(String label) {
    if (!label.equals(this.label)) {
      this.label = label;
      written = listedIn(label);
      Map<String, Object> byName = new HashMap<>();
      for (Object constant : constants) {
        byName.put(((Enum<?>) constant).name(), constant);
      }
      byOrdinal = written.isEmpty() ? constants : written.stream().map(byName::get).toArray();
    }
  }

  @Override
  public void write(Kryo kryo, Output out, @Nullable Object value) {
    out.writeVarInt(value == null ? 0 : ((Enum<?>) value).ordinal() + 1, true);
  }

  @Override
  public @Nullable Object read(Kryo kryo, Input in, Class<?> type) {
    int ordinal = in.readVarInt(true) - 1;
    if (ordinal < -1
        || ordinal >= byOrdinal.length
        || (ordinal >= 0 && byOrdinal[ordinal] == null)) {
      throw new IllegalArgumentException(
          "%s has no constant %.200s in this build."
              .formatted(
                  type.getName(),
                  ordinal >= 0 && ordinal < written.size() ? written.get(ordinal) : ordinal));
    }
    return ordinal < 0 ? null : byOrdinal[ordinal];
  }

  private static List<String> shared(List<String> names, List<String> others) {
    return names.stream().filter(others::contains).toList();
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
    return FieldLayout.hash(names.stream());
  }
}
