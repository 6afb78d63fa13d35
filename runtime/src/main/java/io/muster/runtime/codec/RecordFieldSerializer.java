package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import org.jspecify.annotations.Nullable;

/**
 * A record, rebuilt by its canonical constructor so that its checks run at the receiver too. Kryo's
 * own serializer calls the accessors, which a record may override.
 */
final class RecordFieldSerializer extends Serializer<Object> {
  private final Field[] fields;
  private final Constructor<?> constructor;
  private final @Nullable MethodHandle readResolve;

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
  }

  @Override
  public void write(Kryo kryo, Output out, Object record) {
    for (Field field : fields) {
      kryo.writeClassAndObject(out, SerialFields.get(field, record));
    }
  }

  @Override
  public Object read(Kryo kryo, Input in, Class<?> type) {
    Object[] components = new Object[fields.length];
    for (int i = 0; i < components.length; i++) {
      components[i] = kryo.readClassAndObject(in);
    }
    Object record = SerialMethods.construct(constructor, components);
    return readResolve == null ? record : SerialMethods.call(readResolve, record);
  }
}
