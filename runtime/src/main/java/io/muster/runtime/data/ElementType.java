package io.muster.runtime.data;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Locale;

/** What a {@link Span} holds. */
public enum ElementType {
  BOOLEAN(boolean.class, 0),
  BYTE(byte.class, 0),
  CHAR(char.class, 1),
  SHORT(short.class, 1),
  INT(int.class, 2),
  LONG(long.class, 3),
  FLOAT(float.class, 2),
  DOUBLE(double.class, 3),
  /** The bytes of an encoded object. A receive of a slice of bytes does not accept them. */
  OBJECT(byte.class, 0);

  private static final ElementType[] BY_CODE = values();

  private final Class<?> component;
  private final int shift;

  ElementType(Class<?> component, int shift) {
    this.component = component;
    this.shift = shift;
  }

  public static ElementType ofCode(int code) {
    if (code >= BY_CODE.length) {
      throw new IllegalStateException("a frame holds elements of the unknown type " + code);
    }
    return BY_CODE[code];
  }

  /** Returns the type of the elements of a primitive array, such as {@code int[].class}. */
  public static ElementType ofArray(Class<?> arrayType) {
    for (ElementType type : BY_CODE) {
      if (type.component == arrayType.getComponentType()) {
        return type;
      }
    }
    throw new IllegalArgumentException(
        "expected an array of a primitive type, such as double[].class, but got "
            + arrayType.getTypeName());
  }

  public long bytes(int elements) {
    return (long) elements << shift;
  }

  public int elements(int bytes) {
    return bytes >> shift;
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  public boolean isInteger() {
    return !isFloating() && this != BOOLEAN && this != OBJECT;
  }

  /** Tells whether an element of this integer type can have that value. */
  public boolean holds(long value) {
    return switch (this) {
      case BYTE -> value == (byte) value;
      case CHAR -> value == (char) value;
      case SHORT -> value == (short) value;
      case INT -> value == (int) value;
      default -> true;
    };
  }

  /** Views bytes as elements of this type, in the buffer's byte order. */
  Buffer view(ByteBuffer bytes) {
    return switch (this) {
      case BOOLEAN, BYTE, OBJECT -> bytes;
      case CHAR -> bytes.asCharBuffer();
      case SHORT -> bytes.asShortBuffer();
      case INT -> bytes.asIntBuffer();
      case LONG -> bytes.asLongBuffer();
      case FLOAT -> bytes.asFloatBuffer();
      case DOUBLE -> bytes.asDoubleBuffer();
    };
  }

  Object newArray(int length) {
    return Array.newInstance(component, length);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
