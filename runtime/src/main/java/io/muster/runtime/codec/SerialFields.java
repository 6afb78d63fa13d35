package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.unsafe.UnsafeUtil;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The fields that one class of a hierarchy writes by default. Before JDK 24 only {@code Unsafe}
 * gives a serialization library those of a closed class; nothing outside its serial form is read.
 */
final class SerialFields {
  final Class<?> owner;
  private final ObjectStreamField[] declared;

  /** -1 where a serial form declares a field that the class does not have. */
  private final long[] offsets;

  private final boolean closed;
  private final byte checksum;

  SerialFields(Class<?> owner) {
    this.owner = owner;
    closed = JdkClasses.isClosed(owner);
    Map<String, Field> byName = new TreeMap<>();
    List<ObjectStreamField> plain = new ArrayList<>();
    for (Field field : owner.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        byName.put(field.getName(), field);
      }
    }
    for (Field field : byName.values()) {
      if (!closed && !Modifier.isTransient(field.getModifiers())) {
        plain.add(new ObjectStreamField(field.getName(), field.getType()));
      }
    }
    ObjectStreamClass form = ObjectStreamClass.lookup(owner);
    declared = form != null ? form.getFields() : plain.toArray(new ObjectStreamField[0]);
    offsets = new long[declared.length];
    int hash = 0;
    for (int i = 0; i < declared.length; i++) {
      hash = 31 * hash + declared[i].getName().hashCode();
      Field field = byName.get(declared[i].getName());
      offsets[i] = field != null && field.getType() == declared[i].getType() ? offsetOf(field) : -1;
    }
    checksum = (byte) hash;
  }

  static boolean hasState(Class<?> type) {
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        return true;
      }
    }
    return false;
  }

  static @Nullable Object get(Field accessible, Object target) {
    try {
      return accessible.get(target);
    } catch (IllegalAccessException e) {
      throw new KryoException(e);
    }
  }

  int count() {
    return declared.length;
  }

  int indexOf(String name) {
    for (int i = 0; i < declared.length; i++) {
      if (declared[i].getName().equals(name)) {
        return i;
      }
    }
    throw new IllegalArgumentException(owner.getName() + " has no serial field " + name);
  }

  @Nullable Object[] get(Object target) {
    @Nullable Object[] values = new Object[declared.length];
    for (int i = 0; i < values.length; i++) {
      if (offsets[i] >= 0) {
        values[i] = getAt(target, offsets[i], declared[i].getTypeCode());
      }
    }
    return values;
  }

  void set(Object target, @Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (offsets[i] >= 0 && value != null) {
        setAt(target, offsets[i], declared[i], value);
      } else if (offsets[i] >= 0 && !declared[i].isPrimitive()) {
        UnsafeUtil.unsafe.putObject(target, offsets[i], null);
      }
    }
  }

  /** A field that holds its own object, as a lock or an unset cause does, makes no cycle. */
  @SuppressWarnings("ReferenceEquality")
  void write(ValueKryo kryo, Output out, Object target, @Nullable Object[] values) {
    out.writeByte(checksum);
    for (int i = 0; i < values.length; i++) {
      Object value = substitute(kryo, target, declared[i].getName(), values[i]);
      out.writeBoolean(value == target);
      if (value != target && isPart(i)) {
        kryo.writePart(out, value);
      } else if (value != target) {
        kryo.writeClassAndObject(out, value);
      }
    }
  }

  @Nullable Object[] read(ValueKryo kryo, Input in, Object target) {
    if (in.readByte() != checksum) {
      throw new IllegalArgumentException(
          owner.getName() + " has other fields here. Give every JVM the same build.");
    }
    @Nullable Object[] values = new Object[declared.length];
    for (int i = 0; i < values.length; i++) {
      values[i] =
          in.readBoolean() ? target : isPart(i) ? kryo.readPart(in) : kryo.readClassAndObject(in);
    }
    return values;
  }

  private boolean isPart(int index) {
    Class<?> type = declared[index].getType();
    return closed && type != Object.class && type != Throwable.class;
  }

  private @Nullable Object substitute(
      ValueKryo kryo, Object target, String name, @Nullable Object value) {
    if (owner == Throwable.class) {
      // The JVM makes this message on demand, from state that no serial form holds.
      return target.getClass() == NullPointerException.class && name.equals("detailMessage")
          ? ((Throwable) target).getMessage()
          : value;
    } else if (value == null) {
      return null;
    } else if (kryo.lenient && target instanceof Throwable && !(value instanceof Throwable)) {
      return kryo.codec.accepts(value, Handles.NONE) ? value : null;
    } else if (closed && owner.getName().startsWith("java.util.Collections$")) {
      // A synchronized view locks the collection that it is a view of, which stays behind.
      return name.equals("mutex") ? target : Views.backing(kryo, owner, value);
    }
    return value;
  }

  @SuppressWarnings({"deprecation", "removal"}) // There is no other way before JDK 24.
  private static long offsetOf(Field field) {
    return UnsafeUtil.unsafe.objectFieldOffset(field);
  }

  private static Object getAt(Object target, long offset, char typeCode) {
    return switch (typeCode) {
      case 'Z' -> UnsafeUtil.unsafe.getBoolean(target, offset);
      case 'B' -> UnsafeUtil.unsafe.getByte(target, offset);
      case 'C' -> UnsafeUtil.unsafe.getChar(target, offset);
      case 'S' -> UnsafeUtil.unsafe.getShort(target, offset);
      case 'I' -> UnsafeUtil.unsafe.getInt(target, offset);
      case 'J' -> UnsafeUtil.unsafe.getLong(target, offset);
      case 'F' -> UnsafeUtil.unsafe.getFloat(target, offset);
      case 'D' -> UnsafeUtil.unsafe.getDouble(target, offset);
      default -> UnsafeUtil.unsafe.getObject(target, offset);
    };
  }

  private static void setAt(Object target, long offset, ObjectStreamField field, Object value) {
    switch (field.getTypeCode()) {
      case 'Z' -> UnsafeUtil.unsafe.putBoolean(target, offset, (Boolean) value);
      case 'B' -> UnsafeUtil.unsafe.putByte(target, offset, (Byte) value);
      case 'C' -> UnsafeUtil.unsafe.putChar(target, offset, (Character) value);
      case 'S' -> UnsafeUtil.unsafe.putShort(target, offset, (Short) value);
      case 'I' -> UnsafeUtil.unsafe.putInt(target, offset, (Integer) value);
      case 'J' -> UnsafeUtil.unsafe.putLong(target, offset, (Long) value);
      case 'F' -> UnsafeUtil.unsafe.putFloat(target, offset, (Float) value);
      case 'D' -> UnsafeUtil.unsafe.putDouble(target, offset, (Double) value);
      default -> UnsafeUtil.unsafe.putObject(target, offset, field.getType().cast(value));
    }
  }
}
