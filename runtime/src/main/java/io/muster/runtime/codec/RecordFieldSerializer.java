package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.Util;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A record, rebuilt by its canonical constructor so that its checks run at the receiver too. Kryo's
 * own serializer calls the accessors, which a record may override.
 */
final class RecordFieldSerializer extends Serializer<Object> {
  private final Field[] fields;
  private final Constructor<?> constructor;
  private final @Nullable MethodHandle readResolve;

  private final AddedFields added;

  /** The indexes of the components that every build has, and of the added ones. */
  private final int[] fixedIndexes;

  private final int[] addedIndexes;

  /**
   * Whether all components are immutable, so that the writer can try the constructor on them
   * directly.
   */
  private final boolean plain;

  /** Whether the constructor is known to keep its components as they are. */
  private final boolean harmless;

  RecordFieldSerializer(Class<?> type) {
    fields = FieldLayout.fieldsOf(type).toArray(new Field[0]);
    Class<?>[] types = Stream.of(fields).map(Field::getType).toArray(Class<?>[]::new);
    try {
      constructor = type.getDeclaredConstructor(types);
    } catch (NoSuchMethodException e) {
      throw new KryoException(e);
    }
    constructor.setAccessible(true);
    AccessibleObject.setAccessible(fields, true);
    readResolve = SerialMethods.find("readResolve", type);
    added = AddedFields.of(type);
    addedIndexes = added.fields.stream().mapToInt(List.of(fields)::indexOf).toArray();
    fixedIndexes =
        IntStream.range(0, fields.length).filter(i -> !AddedFields.isAdded(fields[i])).toArray();
    plain = Stream.of(types).allMatch(RecordFieldSerializer::isPlain);
    harmless = RecordConstructors.isHarmless(type);
  }

  @Override
  public void write(Kryo kryo, Output out, Object record) {
    ValueKryo own = (ValueKryo) kryo;
    Object[] components = new Object[fields.length];
    for (int i = 0; i < components.length; i++) {
      components[i] = SerialFields.get(fields[i], record);
    }
    if (!harmless && !plain) {
      own.records.noteWritten(record);
    }
    added.writeNames(own, out);
    for (int i : fixedIndexes) {
      kryo.writeClassAndObject(out, components[i]);
    }
    if (addedIndexes.length > 0) {
      added.writeValues(own, out, i -> components[addedIndexes[i]]);
    }
    if (plain && !harmless) {
      Object unused = rebuild(own, components, null);
    }
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    ValueKryo own = (ValueKryo) kryo;
    int id = own.idBeingRead();
    int[] written = added.readNames(own, in);
    Object[] components = new Object[fields.length];
    for (int i : fixedIndexes) {
      components[i] = kryo.readClassAndObject(in);
    }
    if (written.length > 0) {
      added.readValues(own, in, written, (i, part) -> components[addedIndexes[i]] = part);
    }
    for (int i : addedIndexes) {
      components[i] =
          components[i] != null ? components[i] : AddedFields.zeroOf(fields[i].getType());
    }
    Object record = rebuild(own, components, written);
    if (!harmless && !plain) {
      own.records.noteRead(id, record);
    }
    return readResolve == null ? record : SerialMethods.call(readResolve, record);
  }

  /**
   * Calls the constructor, and throws if it changed a component, since reflection cannot set a
   * record's field back. The constructor may only give a default to an added component that the
   * writer lacked.
   */
  private Object rebuild(ValueKryo kryo, Object[] components, int @Nullable [] written) {
    Object record = SerialMethods.construct(constructor, components);
    for (int i = 0; !harmless && i < components.length; i++) {
      if (isPlain(fields[i].getType())
          && !Objects.equals(components[i], SerialFields.get(fields[i], record))
          && (written == null || !isMissing(i, written))) {
        throw kryo.refusal(Refusals.changedByConstructor(fields[i]));
      }
    }
    return record;
  }

  private boolean isMissing(int component, int[] written) {
    int index = added.fields.indexOf(fields[component]);
    return index >= 0 && IntStream.of(written).noneMatch(each -> each == index);
  }

  private static boolean isPlain(Class<?> type) {
    return type.isPrimitive() || type == String.class || Util.isWrapperClass(type) || type.isEnum();
  }
}
