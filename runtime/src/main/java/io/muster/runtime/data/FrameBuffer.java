package io.muster.runtime.data;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A link's memory, with a view for each element type made once, so that a copy between it and a
 * user's array is one bounds-checked bulk move that allocates nothing. Positions are in bytes, and
 * elements lie at multiples of their size. Little-endian.
 */
public final class FrameBuffer {
  private final ByteBuffer bytes;
  private final CharBuffer chars;
  private final ShortBuffer shorts;
  private final IntBuffer ints;
  private final LongBuffer longs;
  private final FloatBuffer floats;
  private final DoubleBuffer doubles;
  private final @Nullable Span[] spans = new Span[ElementType.values().length];

  public FrameBuffer(ByteBuffer memory) {
    bytes = memory.duplicate().clear().order(ByteOrder.LITTLE_ENDIAN);
    chars = bytes.asCharBuffer();
    shorts = bytes.asShortBuffer();
    ints = bytes.asIntBuffer();
    longs = bytes.asLongBuffer();
    floats = bytes.asFloatBuffer();
    doubles = bytes.asDoubleBuffer();
  }

  /** Returns the memory, for absolute access only. */
  public ByteBuffer bytes() {
    return bytes;
  }

  /** Returns the memory as elements of a type, for a copy to or from anything but a plain array. */
  Span span(ElementType type) {
    Span span = spans[type.ordinal()];
    if (span == null) {
      span = Span.ofBytes(type, bytes);
      spans[type.ordinal()] = span;
    }
    return span;
  }

  void put(int at, ElementType type, Object memory, int index, int count) {
    // For a single element, a bulk move's checks cost more than the rest of the send does.
    if (count == 1 && memory instanceof double[] array) {
      bytes.putDouble(at, array[index]);
    } else if (count == 1 && memory instanceof long[] array) {
      bytes.putLong(at, array[index]);
    } else {
      putMany(at, type, memory, index, count);
    }
  }

  void get(int at, ElementType type, Object memory, int index, int count) {
    if (count == 1 && memory instanceof double[] array) {
      array[index] = bytes.getDouble(at);
    } else if (count == 1 && memory instanceof long[] array) {
      array[index] = bytes.getLong(at);
    } else {
      getMany(at, type, memory, index, count);
    }
  }

  private void putMany(int at, ElementType type, Object memory, int index, int count) {
    int first = type.elements(at);
    switch (type) {
      case CHAR -> chars.put(first, (char[]) memory, index, count);
      case SHORT -> shorts.put(first, (short[]) memory, index, count);
      case INT -> ints.put(first, (int[]) memory, index, count);
      case LONG -> longs.put(first, (long[]) memory, index, count);
      case FLOAT -> floats.put(first, (float[]) memory, index, count);
      case DOUBLE -> doubles.put(first, (double[]) memory, index, count);
      case BOOLEAN -> ElementMove.putBooleans((boolean[]) memory, index, bytes, at, count);
      case BYTE, OBJECT -> bytes.put(at, (byte[]) memory, index, count);
    }
  }

  private void getMany(int at, ElementType type, Object memory, int index, int count) {
    int first = type.elements(at);
    switch (type) {
      case CHAR -> chars.get(first, (char[]) memory, index, count);
      case SHORT -> shorts.get(first, (short[]) memory, index, count);
      case INT -> ints.get(first, (int[]) memory, index, count);
      case LONG -> longs.get(first, (long[]) memory, index, count);
      case FLOAT -> floats.get(first, (float[]) memory, index, count);
      case DOUBLE -> doubles.get(first, (double[]) memory, index, count);
      case BOOLEAN -> ElementMove.getBooleans(bytes, at, (boolean[]) memory, index, count);
      case BYTE, OBJECT -> bytes.get(at, (byte[]) memory, index, count);
    }
  }
}
