package io.muster.runtime.codec;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.unsafe.UnsafeUtil;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * A field that reflection may not open. Only {@code Unsafe} reaches those of the JDK's classes
 * without {@code --add-opens}. It checks nothing, so this class checks each target and value.
 */
@SuppressWarnings({"deprecation", "removal"}) // There is no other way before JDK 24.
final class RawField {
  final Field field;
  private final long offset;
  private final char typeCode;

  RawField(Field field) {
    this.field = field;
    offset = UnsafeUtil.unsafe.objectFieldOffset(field);
    typeCode = field.getType().descriptorString().charAt(0);
  }

  static RawField of(Class<?> owner, String name) {
    for (Class<?> level = owner; level != null; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          return new RawField(field);
        }
      }
    }
    throw new KryoException(owner.getName() + " has no field " + name + " in this JDK");
  }

  /** Reads a static field of a reference type, which is null until its class is initialized. */
  static @Nullable Object peek(Field constant) {
    return UnsafeUtil.unsafe.getObject(
        UnsafeUtil.unsafe.staticFieldBase(constant), UnsafeUtil.unsafe.staticFieldOffset(constant));
  }

  Object get(Object object) {
    Object target = field.getDeclaringClass().cast(object);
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

  /** Null sets a primitive field to zero. */
  void set(Object object, @Nullable Object given) {
    Object target = field.getDeclaringClass().cast(object);
    Object value = given != null ? given : AddedFields.zeroOf(field.getType());
    if (value == null) {
      UnsafeUtil.unsafe.putObject(target, offset, null);
      return;
    }
    switch (typeCode) {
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
