package io.muster.mpi.core;

import io.muster.runtime.data.ElementType;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** The element types that every datatype is built from. */
public enum Basic {
  BYTE(1, byte[].class),
  BOOLEAN(1, boolean[].class),
  CHAR(2, char[].class),
  SHORT(2, short[].class),
  INT(4, int[].class),
  LONG(8, long[].class),
  FLOAT(4, float[].class),
  DOUBLE(8, double[].class),
  /** A reference in an array of objects. It counts as one byte in a datatype's displacements. */
  OBJECT(1, Object[].class);

  private final int bytes;
  private final Class<?> arrayType;

  Basic(int bytes, Class<?> arrayType) {
    this.bytes = bytes;
    this.arrayType = arrayType;
  }

  /** Returns the element type of an array or a buffer, or null for anything else. */
  public static @Nullable Basic of(@Nullable Object storage) {
    if (storage instanceof Object[]) {
      return OBJECT;
    } else if (storage instanceof double[] || storage instanceof DoubleBuffer) {
      return DOUBLE;
    } else if (storage instanceof int[] || storage instanceof IntBuffer) {
      return INT;
    } else if (storage instanceof byte[] || storage instanceof ByteBuffer) {
      return BYTE;
    } else if (storage instanceof long[] || storage instanceof LongBuffer) {
      return LONG;
    } else if (storage instanceof float[] || storage instanceof FloatBuffer) {
      return FLOAT;
    } else if (storage instanceof short[] || storage instanceof ShortBuffer) {
      return SHORT;
    } else if (storage instanceof char[] || storage instanceof CharBuffer) {
      return CHAR;
    }
    return storage instanceof boolean[] ? BOOLEAN : null;
  }

  static Basic ofElements(ElementType type) {
    return switch (type) {
      case BYTE -> BYTE;
      case BOOLEAN -> BOOLEAN;
      case CHAR -> CHAR;
      case SHORT -> SHORT;
      case INT -> INT;
      case LONG -> LONG;
      case FLOAT -> FLOAT;
      case DOUBLE -> DOUBLE;
      case OBJECT -> OBJECT;
    };
  }

  public int bytes() {
    return bytes;
  }

  public Class<?> arrayType() {
    return arrayType;
  }

  public Object newArray(int length) {
    return Array.newInstance(arrayType.getComponentType(), length);
  }
}
