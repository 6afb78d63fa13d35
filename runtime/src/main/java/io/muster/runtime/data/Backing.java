package io.muster.runtime.data;

import com.esotericsoftware.kryo.unsafe.UnsafeUtil;
import java.lang.reflect.Field;
import java.nio.Buffer;

/**
 * Finds a span's <em>backing</em>: the array or the native memory in which its elements really lie.
 * Two views of the same bytes have the same backing. A direct, read-only or typed buffer has no
 * method that says what it views, so this class reads the buffer's private fields. It never writes
 * them.
 */
final class Backing {
  /** What backs every direct buffer. Its offsets are addresses. */
  private static final Object NATIVE = new Object();

  /** What backs a buffer that cannot be traced, such as one that wraps a character sequence. */
  static final Object UNKNOWN = new Object();

  private Backing() {}

  /** Returns the array that holds the elements, or else {@link #NATIVE} or {@link #UNKNOWN}. */
  static Object of(Object memory) {
    if (!(memory instanceof Buffer buffer)) {
      return memory;
    } else if (buffer.isDirect()) {
      return Fields.ADDRESS < 0 ? UNKNOWN : NATIVE;
    }
    long field = Fields.VIEWED.get(buffer.getClass());
    Object viewed =
        field < 0 || Fields.ADDRESS < 0 ? null : UnsafeUtil.unsafe.getObject(buffer, field);
    return viewed == null ? UNKNOWN : of(viewed);
  }

  /**
   * Returns the offset in bytes, within the backing, of the memory's element 0. The backing must
   * not be {@link #UNKNOWN}.
   */
  static long offsetOf(Object memory, Object backing) {
    if (memory == backing) {
      return 0;
    }
    long address = UnsafeUtil.unsafe.getLong(memory, Fields.ADDRESS);
    // A heap buffer's address counts from the start of the array's header.
    return backing == NATIVE
        ? address
        : address - UnsafeUtil.unsafe.arrayBaseOffset(backing.getClass());
  }

  /**
   * The offsets of the buffers' private fields, or -1 where a field is missing. A program that uses
   * only arrays never loads this class.
   */
  private static final class Fields {
    static final long ADDRESS = find(Buffer.class, "address");

    /** The byte buffer behind a typed view, or the array behind any other heap buffer. */
    static final ClassValue<Long> VIEWED =
        new ClassValue<>() {
          @Override
          protected Long computeValue(Class<?> type) {
            long bytes = find(type, "bb");
            return bytes >= 0 ? bytes : find(type, "hb");
          }
        };

    private static long find(Class<?> type, String name) {
      for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
        for (Field field : owner.getDeclaredFields()) {
          if (field.getName().equals(name)) {
            return UnsafeUtil.unsafe.objectFieldOffset(field);
          }
        }
      }
      return -1;
    }
  }
}
