package io.muster.mpi.core;

import io.muster.Slice;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Reaches into a program's memory, which is an array or a buffer. A buffer counts from index 0 to
 * its capacity, whatever its position and limit are. Bytes can hold elements of any primitive type,
 * in the machine's byte order.
 */
public final class Storage {
  private Storage() {}

  public static int capacity(Object storage) {
    return storage instanceof Buffer buffer ? buffer.capacity() : Array.getLength(storage);
  }

  /** Views {@code length} elements of the storage's own type, from {@code index} on. */
  public static Slice slice(Object storage, int index, int length) {
    if (storage instanceof double[] array) {
      return Slice.of(array, index, length);
    } else if (storage instanceof int[] array) {
      return Slice.of(array, index, length);
    } else if (storage instanceof byte[] array) {
      return Slice.of(array, index, length);
    } else if (storage instanceof long[] array) {
      return Slice.of(array, index, length);
    } else if (storage instanceof float[] array) {
      return Slice.of(array, index, length);
    } else if (storage instanceof Buffer buffer) {
      return slice(range(buffer, index, length));
    } else if (storage instanceof short[] array) {
      return Slice.of(array, index, length);
    } else if (storage instanceof char[] array) {
      return Slice.of(array, index, length);
    }
    return Slice.of((boolean[]) storage, index, length);
  }

  private static Slice slice(Buffer buffer) {
    if (buffer instanceof ByteBuffer typed) {
      return Slice.of(typed);
    } else if (buffer instanceof DoubleBuffer typed) {
      return Slice.of(typed);
    } else if (buffer instanceof IntBuffer typed) {
      return Slice.of(typed);
    } else if (buffer instanceof LongBuffer typed) {
      return Slice.of(typed);
    } else if (buffer instanceof FloatBuffer typed) {
      return Slice.of(typed);
    } else if (buffer instanceof ShortBuffer typed) {
      return Slice.of(typed);
    }
    return Slice.of((CharBuffer) buffer);
  }

  /** Returns a buffer whose position and limit enclose the range. The given one never moves. */
  private static Buffer range(Buffer buffer, int index, int length) {
    return buffer.position() == index && buffer.limit() == index + length
        ? buffer
        : buffer.duplicate().limit(index + length).position(index);
  }

  /**
   * Views a {@code byte[]} or a {@code ByteBuffer} from {@code index} on, in the machine's order.
   */
  public static ByteBuffer bytes(Object storage, int index, int length) {
    ByteBuffer whole =
        storage instanceof byte[] array
            ? ByteBuffer.wrap(array)
            : ((ByteBuffer) storage).duplicate().clear();
    return whole.slice(index, length).order(ByteOrder.nativeOrder());
  }

  /** Views bytes from {@code index} on as {@code length} elements. Booleans stay bytes. */
  static Buffer typed(Object storage, int index, Basic basic, int length) {
    ByteBuffer bytes = bytes(storage, index, length * basic.bytes());
    return switch (basic) {
      case BYTE, BOOLEAN, OBJECT -> bytes;
      case CHAR -> bytes.asCharBuffer();
      case SHORT -> bytes.asShortBuffer();
      case INT -> bytes.asIntBuffer();
      case LONG -> bytes.asLongBuffer();
      case FLOAT -> bytes.asFloatBuffer();
      case DOUBLE -> bytes.asDoubleBuffer();
    };
  }

  /** Copies elements from storage of their own type to an array. Bytes may hold booleans. */
  static void read(Object storage, int index, Object array, int at, int length) {
    if (!(storage instanceof Buffer buffer)) {
      System.arraycopy(storage, index, array, at, length);
      return;
    }
    Buffer from = range(buffer, index, length);
    if (array instanceof boolean[] booleans) {
      for (int i = 0; i < length; i++) {
        booleans[at + i] = ((ByteBuffer) from).get(index + i) != 0;
      }
    } else if (from instanceof ByteBuffer typed) {
      typed.get(index, (byte[]) array, at, length);
    } else if (from instanceof DoubleBuffer typed) {
      typed.get(index, (double[]) array, at, length);
    } else if (from instanceof IntBuffer typed) {
      typed.get(index, (int[]) array, at, length);
    } else if (from instanceof LongBuffer typed) {
      typed.get(index, (long[]) array, at, length);
    } else if (from instanceof FloatBuffer typed) {
      typed.get(index, (float[]) array, at, length);
    } else if (from instanceof ShortBuffer typed) {
      typed.get(index, (short[]) array, at, length);
    } else {
      ((CharBuffer) from).get(index, (char[]) array, at, length);
    }
  }

  /** Copies the other way from {@link #read}. */
  static void write(Object storage, int index, Object array, int at, int length) {
    if (!(storage instanceof Buffer buffer)) {
      System.arraycopy(array, at, storage, index, length);
      return;
    }
    Buffer to = range(buffer, index, length);
    if (array instanceof boolean[] booleans) {
      for (int i = 0; i < length; i++) {
        ((ByteBuffer) to).put(index + i, (byte) (booleans[at + i] ? 1 : 0));
      }
    } else if (to instanceof ByteBuffer typed) {
      typed.put(index, (byte[]) array, at, length);
    } else if (to instanceof DoubleBuffer typed) {
      typed.put(index, (double[]) array, at, length);
    } else if (to instanceof IntBuffer typed) {
      typed.put(index, (int[]) array, at, length);
    } else if (to instanceof LongBuffer typed) {
      typed.put(index, (long[]) array, at, length);
    } else if (to instanceof FloatBuffer typed) {
      typed.put(index, (float[]) array, at, length);
    } else if (to instanceof ShortBuffer typed) {
      typed.put(index, (short[]) array, at, length);
    } else {
      ((CharBuffer) to).put(index, (char[]) array, at, length);
    }
  }
}
