package io.muster.runtime.data;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Treats a primitive array as its elements' little-endian bytes. A frame may end anywhere in those
 * bytes, so a copy moves the whole elements in bulk, and the bytes of a cut element one by one.
 */
final class ArrayBytes {
  private ArrayBytes() {}

  /** Copies bytes. Each side is a primitive array or a byte buffer, and the indexes count bytes. */
  @SuppressWarnings("ReferenceEquality") // Arrays are compared by identity.
  static void copy(Object from, int i, Object to, int j, int count) {
    if (from == to && i == j) {
      return;
    } else if (isBytes(from) && isBytes(to)) {
      SpanCopy.move(ElementType.BYTE, from, i, to, j, count);
    } else if (isBytes(to)) {
      exchange(from, i, to, j, count, false);
    } else if (isBytes(from)) {
      exchange(to, j, from, i, count, true);
    } else {
      copyBetweenArrays(from, i, to, j, count);
    }
  }

  private static boolean isBytes(Object memory) {
    return memory instanceof byte[] || memory instanceof ByteBuffer;
  }

  private static void copyBetweenArrays(Object from, int i, Object to, int j, int count) {
    ElementType type = ElementType.ofArray(from.getClass());
    int width = (int) type.bytes(1);
    int head = Math.min(count, -i & (width - 1));
    int whole =
        from.getClass() == to.getClass() && (i - j) % width == 0 ? type.elements(count - head) : 0;
    copyThroughBytes(from, i, to, j, head);
    if (whole > 0) {
      System.arraycopy(from, type.elements(i + head), to, type.elements(j + head), whole);
    }
    int done = head + whole * width;
    copyThroughBytes(from, i + done, to, j + done, count - done);
  }

  private static void copyThroughBytes(Object from, int i, Object to, int j, int count) {
    byte[] stage = new byte[Math.min(count, Pieces.PIECE_BYTES)];
    for (int done = 0, run; done < count; done += run) {
      run = Math.min(count - done, stage.length);
      exchange(from, i + done, stage, 0, run, false);
      exchange(to, j + done, stage, 0, run, true);
    }
  }

  /** Copies from {@code bytes} to the array if {@code fills}, and the other way if not. */
  private static void exchange(Object array, int i, Object bytes, int j, int count, boolean fills) {
    ByteBuffer buffer = bytes instanceof byte[] plain ? ByteBuffer.wrap(plain) : (ByteBuffer) bytes;
    ElementType type = ElementType.ofArray(array.getClass());
    int width = (int) type.bytes(1);
    int head = Math.min(count, -i & (width - 1));
    int whole = type.elements(count - head);
    int done = head + whole * width;
    if (head > 0) {
      exchangePart(type, array, i, buffer, j, head, fills);
    }
    if (whole > 0) {
      ByteBuffer stretch = buffer.slice(j + head, whole * width).order(ByteOrder.LITTLE_ENDIAN);
      Object view = type.view(stretch);
      if (fills) {
        SpanCopy.move(type, view, 0, array, type.elements(i + head), whole);
      } else {
        SpanCopy.move(type, array, type.elements(i + head), view, 0, whole);
      }
    }
    if (done < count) {
      exchangePart(type, array, i + done, buffer, j + done, count - done, fills);
    }
  }

  /** Does what {@link #exchange} does, for some of the bytes of one element. */
  private static void exchangePart(
      ElementType type, Object array, int i, ByteBuffer bytes, int j, int count, boolean fills) {
    int index = type.elements(i);
    int shift = Byte.SIZE * (i - (int) type.bytes(index));
    if (!fills) {
      long bits = bitsOf(type, array, index) >>> shift;
      for (int n = 0; n < count; n++) {
        bytes.put(j + n, (byte) (bits >>> (Byte.SIZE * n)));
      }
      return;
    }
    long bits = 0;
    for (int n = 0; n < count; n++) {
      bits |= (bytes.get(j + n) & 0xffL) << (Byte.SIZE * n);
    }
    long mask = (1L << (Byte.SIZE * count)) - 1;
    // Another thread may be copying the message that holds the element's other bytes.
    synchronized (array) {
      setBits(
          type, array, index, (bitsOf(type, array, index) & ~(mask << shift)) | (bits << shift));
    }
  }

  private static long bitsOf(ElementType type, Object array, int index) {
    return switch (type) {
      case DOUBLE -> Double.doubleToRawLongBits(((double[]) array)[index]);
      case FLOAT -> Float.floatToRawIntBits(((float[]) array)[index]);
      default -> Span.ofArray(type, array).getLong(index);
    };
  }

  private static void setBits(ElementType type, Object array, int index, long bits) {
    switch (type) {
      case DOUBLE -> ((double[]) array)[index] = Double.longBitsToDouble(bits);
      case FLOAT -> ((float[]) array)[index] = Float.intBitsToFloat((int) bits);
      default -> Span.ofArray(type, array).setLong(index, bits);
    }
  }
}
