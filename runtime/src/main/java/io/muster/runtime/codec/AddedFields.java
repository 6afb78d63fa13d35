package io.muster.runtime.codec;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.muster.Added;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Added} fields of a class. Each object lists the names of those that its writer has.
 * The reader matches them with its own, and {@link ValueFrames} lets it skip the values of the
 * others.
 */
final class AddedFields {
  /** Receives the value of the field at an index. */
  interface Setter {
    void set(int index, @Nullable Object value);
  }

  private static final int[] NONE = {};
  private static final int MAX_FIELDS = 0xffff;

  final List<Field> fields;

  /** Each is {@code Owner.name:type}, where the owner tells a field from one that it hides. */
  private final List<String> names;

  AddedFields(List<Field> fields) {
    this.fields = fields;
    names = fields.stream().map(AddedFields::nameOf).toList();
  }

  /** Takes those of a class and its superclasses that are not transient. */
  static AddedFields of(Class<?> type) {
    List<Field> fields = FieldLayout.fieldsOf(type);
    fields.removeIf(field -> !isAdded(field) || Modifier.isTransient(field.getModifiers()));
    fields.forEach(field -> field.setAccessible(true));
    return new AddedFields(fields);
  }

  static boolean isAdded(Field field) {
    return field.isAnnotationPresent(Added.class);
  }

  static @Nullable Object zeroOf(Class<?> type) {
    return type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : null;
  }

  /**
   * Makes a serializable object whose writer lacked an added field, or returns null if its class
   * has no no-argument constructor. The added fields keep the values that the constructor gives
   * them. The other fields of the program's serializable classes are cleared, as Java's
   * serialization would leave them.
   */
  static @Nullable Object withDefaults(Class<?> type) {
    Constructor<?> constructor = SerialMethods.ownConstructorOf(type);
    if (constructor == null) {
      return null;
    }
    Object value = SerialMethods.construct(constructor);
    for (Field field : FieldLayout.fieldsOf(type)) {
      if (!isAdded(field) && Serializable.class.isAssignableFrom(field.getDeclaringClass())) {
        new RawField(field).set(value, null);
      }
    }
    return value;
  }

  void writeNames(ValueKryo kryo, Output out) {
    out.writeVarInt(names.size(), true);
    for (int i = 0; i < names.size(); i++) {
      kryo.writePart(out, names.get(i));
    }
  }

  /** Returns the index here of each of the writer's fields, or -1 for one that is unknown here. */
  int[] readNames(ValueKryo kryo, Input in) {
    int count = kryo.readsVersion1() ? 0 : Objects.checkIndex(in.readVarInt(true), MAX_FIELDS);
    if (count == 0 && fields.isEmpty()) {
      return NONE;
    }
    int[] written = new int[in.validateArrayLength(count)];
    String[] theirs = new String[count];
    for (int i = 0; i < count; i++) {
      theirs[i] = (String) Objects.requireNonNull(kryo.readPart(in));
      written[i] = names.indexOf(theirs[i]);
    }
    for (int i = 0; i < count; i++) {
      if (written[i] < 0) {
        refuseIfChanged(theirs[i], theirs);
        kryo.hasOtherFields = true;
      }
    }
    if (isAnyMissing(written)) {
      kryo.hasOtherFields = true;
      for (int i = 0; i < fields.size(); i++) {
        if (!Arrays.asList(theirs).contains(names.get(i))) {
          kryo.absentFields.add(fields.get(i));
        }
      }
    }
    return written;
  }

  /** Returns whether the writer lacked one of these fields. */
  boolean isAnyMissing(int[] written) {
    int known = 0;
    for (int index : written) {
      known += index < 0 ? 0 : 1;
    }
    return known < names.size();
  }

  void writeValues(ValueKryo kryo, Output out, IntFunction<@Nullable Object> getter) {
    for (int i = 0; i < names.size(); i++) {
      // Only a writer whose bytes a Likeness will compare has absent fields.
      boolean absent = !kryo.absentFields.isEmpty() && kryo.absentFields.contains(fields.get(i));
      kryo.frames.write(out, absent ? null : getter.apply(i));
    }
  }

  void readValues(ValueKryo kryo, Input in, int[] written, Setter setter) {
    for (int index : written) {
      if (index < 0) {
        kryo.frames.skip(in);
      } else {
        setter.set(index, kryo.frames.read(in));
      }
    }
  }

  /**
   * Throws if an unknown field of the writer's has the name of an added field here that the writer
   * lacks. That is one field whose type or class has changed, not two fields.
   */
  private void refuseIfChanged(String unknown, String[] theirs) {
    for (int i = 0; i < names.size(); i++) {
      Field field = fields.get(i);
      if (unknown.contains("." + field.getName() + ":")
          && !Arrays.asList(theirs).contains(names.get(i))) {
        throw Refusals.otherFields(
            field.getDeclaringClass(), field.getName() + " had another type or another class");
      }
    }
  }

  private static String nameOf(Field field) {
    return field.getDeclaringClass().getSimpleName()
        + "."
        + field.getName()
        + ":"
        + FieldLayout.typeOf(field);
  }
}
