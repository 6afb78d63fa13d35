package io.muster.runtime.data;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Moves elements one by one between arrays and buffers, for runs that are too short for a bulk
 * move. Java has no code that is generic over primitive types, so each type has its own line.
 */
final class ElementMove {
  private ElementMove() {}

  /**
   * Moves element {@code i + fromTable[p + n]} to {@code j + toTable[q + n]}, for each n. Either
   * memory may also be {@link Parts} that are all flat.
   */
  static void tabled(
      ElementType type,
      Object from,
      int i,
      int[] fromTable,
      int p,
      Object to,
      int j,
      int[] toTable,
      int q,
      int count) {
    for (int n = 0; n < count; n++) {
      Object source = from;
      int sourceAt = i + fromTable[p + n];
      if (from instanceof Parts parts) {
        int number = parts.find(sourceAt);
        source = parts.span(number).memory;
        sourceAt += parts.span(number).base() - parts.start(number);
      }
      Object target = to;
      int targetAt = j + toTable[q + n];
      if (to instanceof Parts parts) {
        int number = parts.find(targetAt);
        target = parts.span(number).memory;
        targetAt += parts.span(number).base() - parts.start(number);
      }
      move(type, source, sourceAt, target, targetAt);
    }
  }

  /**
   * Moves elements between two series of flat spans, starting at index i of {@code from[p]} and
   * index j of {@code to[q]}. It uses a single loop, because an inner loop for each short span
   * would cost more to start than to run.
   */
  static void across(
      ElementType type, Span[] from, int p, int i, Span[] to, int q, int j, int count) {
    Object source = from[p].memory;
    int sourceAt = from[p].base() + i;
    int sourceEnd = from[p].base() + from[p].length();
    Object target = to[q].memory;
    int targetAt = to[q].base() + j;
    int targetEnd = to[q].base() + to[q].length();
    for (int n = 0; n < count; n++) {
      if (sourceAt == sourceEnd) {
        Span next = from[++p];
        source = next.memory;
        sourceAt = next.base();
        sourceEnd = sourceAt + next.length();
      }
      if (targetAt == targetEnd) {
        Span next = to[++q];
        target = next.memory;
        targetAt = next.base();
        targetEnd = targetAt + next.length();
      }
      move(type, source, sourceAt++, target, targetAt++);
    }
  }

  /** Copies booleans one by one, since no buffer has a bulk move for them. */
  static void putBooleans(boolean[] from, int i, ByteBuffer to, int j, int count) {
    for (int n = 0; n < count; n++) {
      to.put(j + n, (byte) (from[i + n] ? 1 : 0));
    }
  }

  static void getBooleans(ByteBuffer from, int i, boolean[] to, int j, int count) {
    for (int n = 0; n < count; n++) {
      to[j + n] = from.get(i + n) != 0;
    }
  }

  private static void move(ElementType type, Object from, int i, Object to, int j) {
    switch (type) {
      case DOUBLE -> moveDouble(from, i, to, j);
      case FLOAT -> moveFloat(from, i, to, j);
      case LONG -> moveLong(from, i, to, j);
      case INT -> moveInt(from, i, to, j);
      case SHORT -> moveShort(from, i, to, j);
      case CHAR -> moveChar(from, i, to, j);
      case BYTE, OBJECT -> moveByte(from, i, to, j);
      case BOOLEAN -> moveBoolean(from, i, to, j);
    }
  }

  private static void moveDouble(Object from, int i, Object to, int j) {
    double value = from instanceof double[] array ? array[i] : ((DoubleBuffer) from).get(i);
    if (to instanceof double[] array) {
      array[j] = value;
    } else {
      ((DoubleBuffer) to).put(j, value);
    }
  }

  private static void moveFloat(Object from, int i, Object to, int j) {
    float value = from instanceof float[] array ? array[i] : ((FloatBuffer) from).get(i);
    if (to instanceof float[] array) {
      array[j] = value;
    } else {
      ((FloatBuffer) to).put(j, value);
    }
  }

  private static void moveLong(Object from, int i, Object to, int j) {
    long value = from instanceof long[] array ? array[i] : ((LongBuffer) from).get(i);
    if (to instanceof long[] array) {
      array[j] = value;
    } else {
      ((LongBuffer) to).put(j, value);
    }
  }

  private static void moveInt(Object from, int i, Object to, int j) {
    int value = from instanceof int[] array ? array[i] : ((IntBuffer) from).get(i);
    if (to instanceof int[] array) {
      array[j] = value;
    } else {
      ((IntBuffer) to).put(j, value);
    }
  }

  private static void moveShort(Object from, int i, Object to, int j) {
    short value = from instanceof short[] array ? array[i] : ((ShortBuffer) from).get(i);
    if (to instanceof short[] array) {
      array[j] = value;
    } else {
      ((ShortBuffer) to).put(j, value);
    }
  }

  private static void moveChar(Object from, int i, Object to, int j) {
    char value = from instanceof char[] array ? array[i] : ((CharBuffer) from).get(i);
    if (to instanceof char[] array) {
      array[j] = value;
    } else {
      ((CharBuffer) to).put(j, value);
    }
  }

  private static void moveByte(Object from, int i, Object to, int j) {
    byte value = from instanceof byte[] array ? array[i] : ((ByteBuffer) from).get(i);
    if (to instanceof byte[] array) {
      array[j] = value;
    } else {
      ((ByteBuffer) to).put(j, value);
    }
  }

  private static void moveBoolean(Object from, int i, Object to, int j) {
    boolean value = from instanceof boolean[] array ? array[i] : ((ByteBuffer) from).get(i) != 0;
    if (to instanceof boolean[] array) {
      array[j] = value;
    } else {
      ((ByteBuffer) to).put(j, (byte) (value ? 1 : 0));
    }
  }
}
