package io.muster.runtime.window;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Atomic longs, either in the heap or in a direct buffer that other processes may have mapped. */
final class Words {
  private static final VarHandle IN_ARRAY = MethodHandles.arrayElementVarHandle(long[].class);
  private static final VarHandle IN_BUFFER =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** With so many unused words on each side, no other object shares the cache line. */
  static final int PADDING = 8;

  private final long @Nullable [] array;
  private final @Nullable ByteBuffer buffer;

  /** Makes three words in the heap, from {@link #PADDING} on. */
  Words() {
    array = new long[2 * PADDING + 3];
    buffer = null;
  }

  Words(ByteBuffer direct) {
    array = null;
    buffer = direct;
  }

  long get(int index) {
    return array != null
        ? (long) IN_ARRAY.getVolatile(array, index)
        : (long) IN_BUFFER.getVolatile(buffer, index * Long.BYTES);
  }

  boolean compareAndSet(int index, long expected, long value) {
    return array != null
        ? IN_ARRAY.compareAndSet(array, index, expected, value)
        : IN_BUFFER.compareAndSet(buffer, index * Long.BYTES, expected, value);
  }

  void setRelease(int index, long value) {
    if (array != null) {
      IN_ARRAY.setRelease(array, index, value);
    } else {
      IN_BUFFER.setRelease(buffer, index * Long.BYTES, value);
    }
  }

  long getAndSet(int index, long value) {
    while (true) {
      long old = get(index);
      if (compareAndSet(index, old, value)) {
        return old;
      }
    }
  }
}
