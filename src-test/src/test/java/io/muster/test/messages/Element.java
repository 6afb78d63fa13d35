package io.muster.test.messages;

import io.muster.Slice;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/**
 * Every kind of memory that a slice can view. A value is held in a {@code long}: an integer as
 * itself, a floating-point number as the bits of a double.
 */
public enum Element {
  BOOLEAN(1),
  BYTE(1),
  CHAR(2),
  SHORT(2),
  INT(4),
  LONG(8),
  FLOAT(4),
  DOUBLE(8),
  HEAP_BUFFER(1),
  DIRECT_BUFFER(1);

  public final int bytes;

  Element(int bytes) {
    this.bytes = bytes;
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** Returns what an element of this type keeps of a whole number. */
  public long of(long number) {
    return switch (this) {
      case BOOLEAN -> number & 1;
      case BYTE, HEAP_BUFFER, DIRECT_BUFFER -> (byte) number;
      case CHAR -> (char) number;
      case SHORT -> (short) number;
      case INT -> (int) number;
      case LONG -> number;
      case FLOAT -> Double.doubleToLongBits((float) number);
      case DOUBLE -> Double.doubleToLongBits((double) number);
    };
  }

  public long[] random(long seed, int length) {
    SplittableRandom random = new SplittableRandom(seed);
    long[] values = new long[length];
    for (int i = 0; i < length; i++) {
      values[i] = of(random.nextLong());
    }
    return values;
  }

  Object allocate(int length) {
    return switch (this) {
      case BOOLEAN -> new boolean[length];
      case BYTE -> new byte[length];
      case CHAR -> new char[length];
      case SHORT -> new short[length];
      case INT -> new int[length];
      case LONG -> new long[length];
      case FLOAT -> new float[length];
      case DOUBLE -> new double[length];
      case HEAP_BUFFER -> ByteBuffer.allocate(length + 5).position(5).slice();
      case DIRECT_BUFFER -> ByteBuffer.allocateDirect(length);
    };
  }

  Slice slice(Object memory, int offset, int length) {
    return switch (this) {
      case BOOLEAN -> Slice.of((boolean[]) memory, offset, length);
      case BYTE -> Slice.of((byte[]) memory, offset, length);
      case CHAR -> Slice.of((char[]) memory, offset, length);
      case SHORT -> Slice.of((short[]) memory, offset, length);
      case INT -> Slice.of((int[]) memory, offset, length);
      case LONG -> Slice.of((long[]) memory, offset, length);
      case FLOAT -> Slice.of((float[]) memory, offset, length);
      case DOUBLE -> Slice.of((double[]) memory, offset, length);
      case HEAP_BUFFER, DIRECT_BUFFER ->
          Slice.of(((ByteBuffer) memory).duplicate().position(offset).limit(offset + length));
    };
  }

  long get(Object memory, int at) {
    return switch (this) {
      case BOOLEAN -> ((boolean[]) memory)[at] ? 1 : 0;
      case BYTE -> ((byte[]) memory)[at];
      case CHAR -> ((char[]) memory)[at];
      case SHORT -> ((short[]) memory)[at];
      case INT -> ((int[]) memory)[at];
      case LONG -> ((long[]) memory)[at];
      case FLOAT -> Double.doubleToLongBits(((float[]) memory)[at]);
      case DOUBLE -> Double.doubleToLongBits(((double[]) memory)[at]);
      case HEAP_BUFFER, DIRECT_BUFFER -> ((ByteBuffer) memory).get(at);
    };
  }

  void set(Object memory, int at, long value) {
    switch (this) {
      case BOOLEAN -> ((boolean[]) memory)[at] = value != 0;
      case BYTE -> ((byte[]) memory)[at] = (byte) value;
      case CHAR -> ((char[]) memory)[at] = (char) value;
      case SHORT -> ((short[]) memory)[at] = (short) value;
      case INT -> ((int[]) memory)[at] = (int) value;
      case LONG -> ((long[]) memory)[at] = value;
      case FLOAT -> ((float[]) memory)[at] = (float) Double.longBitsToDouble(value);
      case DOUBLE -> ((double[]) memory)[at] = Double.longBitsToDouble(value);
      case HEAP_BUFFER, DIRECT_BUFFER -> ((ByteBuffer) memory).put(at, (byte) value);
    }
  }
}
