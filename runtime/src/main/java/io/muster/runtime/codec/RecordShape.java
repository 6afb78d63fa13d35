package io.muster.runtime.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.RecordComponent;

/** A record, rebuilt by its canonical constructor so that its checks run at the receiver too. */
final class RecordShape implements Shape {
  private final Field[] fields;
  private final Constructor<?> constructor;

  RecordShape(Class<?> type) {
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
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      throw (IllegalArgumentException) Refusals.closed(type, type).initCause(e);
    }
  }

  @Override
  public void write(Encoder to, Object value) throws ReflectiveOperationException {
    for (Field field : fields) {
      to.write(field.get(value));
    }
  }

  @Override
  public Object read(Decoder from) throws ReflectiveOperationException {
    Object[] components = new Object[fields.length];
    for (int i = 0; i < components.length; i++) {
      components[i] = from.read();
    }
    return constructor.newInstance(components);
  }
}
