package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.Externalizable;
import java.io.IOException;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * An object by its serial form: for each of its classes, from the top, that class's {@code
 * writeObject} or else its fields.
 *
 * <p>Kryo's {@code JavaSerializer} would start a graph of its own, in which nothing is shared with
 * the rest of the value and every element must be {@code Serializable}. Here the methods are given
 * streams that hand each nested object back to Kryo.
 */
final class SerialFormSerializer extends Serializer<Object> {
  private record ClassForm(
      SerialFields fields, @Nullable MethodHandle writer, @Nullable MethodHandle reader) {}

  private final Class<?> type;
  private final boolean filtered;
  private final boolean external;
  private final @Nullable MethodHandle readResolve;

  // Finding these initializes the class, so it waits until the filter has admitted it.
  private final List<ClassForm> levels = new ArrayList<>();
  private @Nullable Constructor<?> constructor;
  private @Nullable HashTableForm table;
  private boolean prepared;

  SerialFormSerializer(Class<?> type) {
    this.type = type;
    filtered = Serializable.class.isAssignableFrom(type) && !JdkClasses.isCommon(type);
    external = Externalizable.class.isAssignableFrom(type);
    readResolve = SerialMethods.find("readResolve", type);
  }

  @Override
  public void write(Kryo base, Output out, Object value) {
    ValueKryo kryo = prepare(base);
    try {
      if (external) {
        SerialOutput stream = new SerialOutput(kryo, out, value, null);
        ((Externalizable) value).writeExternal(stream);
        stream.end();
      } else if (table != null) {
        table.write(kryo, out, value);
      }
      for (ClassForm level : levels) {
        if (level.writer() == null && level.reader() == null) {
          level.fields().write(kryo, out, value, level.fields().get(value));
          continue;
        }
        SerialOutput stream = new SerialOutput(kryo, out, value, level.fields());
        if (level.writer() == null) {
          stream.defaultWriteObject();
        } else {
          SerialMethods.call(level.writer(), value, stream);
        }
        stream.end();
      }
    } catch (IOException e) {
      throw (IllegalArgumentException)
          kryo.refusal(type.getName() + " cannot travel: its serial form threw " + e).initCause(e);
    }
  }

  @Override
  public Object read(Kryo base, Input in, Class<?> unused) {
    ValueKryo kryo = prepare(base);
    int id = kryo.references.objects().size() - 1;
    Object value;
    if (table != null) {
      value = table.read(kryo, in);
    } else {
      value = constructor != null ? SerialMethods.construct(constructor) : kryo.newInstance(type);
      kryo.reference(value);
    }
    try {
      if (external) {
        SerialInput stream = new SerialInput(kryo, in, value, null, filtered);
        ((Externalizable) value).readExternal(stream);
        stream.skipToEnd();
      }
      for (ClassForm level : levels) {
        if (level.writer() == null && level.reader() == null) {
          level.fields().set(value, level.fields().read(kryo, in, value));
          continue;
        }
        SerialInput stream = new SerialInput(kryo, in, value, level.fields(), filtered);
        if (level.reader() == null) {
          stream.defaultReadObject();
        } else {
          SerialMethods.call(level.reader(), value, stream);
        }
        stream.skipToEnd();
      }
    } catch (IOException | ClassNotFoundException e) {
      throw new KryoException(e);
    }
    if (readResolve != null) {
      value = SerialMethods.call(readResolve, value);
      kryo.references.replace(id, value);
    }
    return value;
  }

  private ValueKryo prepare(Kryo base) {
    ValueKryo kryo = (ValueKryo) base;
    if (filtered) {
      SerialFilter.check(kryo, type, -1);
    }
    if (!prepared) {
      table = external ? null : HashTableForm.of(type);
      boolean hasMethods = external;
      for (Class<?> level = type;
          !external && level != null && (table == null || level != table.root);
          level = level.getSuperclass()) {
        // Properties reads its entries in a method of its own, which the table replaces.
        boolean plain = table != null && level == Properties.class;
        ClassForm found =
            new ClassForm(
                new SerialFields(level),
                plain ? null : SerialMethods.find("writeObject", level),
                plain ? null : SerialMethods.find("readObject", level));
        boolean methods = found.writer() != null || found.reader() != null;
        hasMethods |= methods;
        if (methods || found.fields().count() > 0) {
          levels.add(0, found);
        }
      }
      constructor =
          hasMethods || JdkClasses.isClosed(type) ? SerialMethods.constructorOf(type) : null;
      prepared = true;
    }
    return kryo;
  }
}
