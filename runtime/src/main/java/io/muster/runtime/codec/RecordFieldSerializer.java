package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.Util;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A record, rebuilt by its canonical constructor so that its checks run at the receiver too. Kryo's
 * own serializer calls the accessors, which a record may override.
 */
final class RecordFieldSerializer extends Serializer<Object> {
  private final Field[] fields;
  private final Constructor<?> constructor;
  private final @Nullable MethodHandle readResolve;

  /** Whether a trial of the constructor has nothing of the sender's to change. */
  private final boolean plain;

  RecordFieldSerializer(Class<?> type) {
    RecordComponent[] components = type.getRecordComponents();
    Class<?>[] types = new Class<?>[components.length];
    fields = new Field[components.length];
    try {
      for (int i = 0; i < fields.length; i++) {
        types[i] = components[i].getType();
        fields[i] = type.getDeclaredField(components[i].getName());
        fields[i].setAccessible(true);
      }
      constructor = type.getDeclaredConstructor(types);
      constructor.setAccessible(true);
    } catch (ReflectiveOperationException e) {
      throw new KryoException(e);
    }
    readResolve = SerialMethods.find("readResolve", type);
    plain = Arrays.stream(types).allMatch(RecordFieldSerializer::isPlain);
  }

  @Override
  public void write(Kryo kryo, Output out, Object record) {
    Object[] components = new Object[fields.length];
    for (int i = 0; i < components.length; i++) {
      components[i] = SerialFields.get(fields[i], record);
      kryo.writeClassAndObject(out, components[i]);
    }
    if (plain) {
      Object unused = rebuild(kryo, components);
    }
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    Object[] components = new Object[fields.length];
    for (int i = 0; i < components.length; i++) {
      components[i] = kryo.readClassAndObject(in);
    }
    Object record = rebuild(kryo, components);
    return readResolve == null ? record : SerialMethods.call(readResolve, record);
  }

  /** No reflection can set a record's field, so a constructor that changes one again is refused. */
  private Object rebuild(Kryo kryo, Object[] components) {
    Object record = SerialMethods.construct(constructor, components);
    for (int i = 0; i < components.length; i++) {
      if (isPlain(fields[i].getType())
          && !Objects.equals(components[i], SerialFields.get(fields[i], record))) {
        throw ((ValueKryo) kryo).refusal(Refusals.changedByConstructor(fields[i]));
      }
    }
    return record;
  }

  private static boolean isPlain(Class<?> type) {
    return type.isPrimitive() || type == String.class || Util.isWrapperClass(type) || type.isEnum();
  }
}
