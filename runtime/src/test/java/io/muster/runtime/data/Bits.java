package io.muster.runtime.data;

import java.lang.reflect.Array;
import java.util.Random;

/** Reads and writes the elements of any primitive array as longs, without the code under test. */
final class Bits {
  /** Its sign and payload show whether a result is the operand itself. Floats can hold both. */
  private static final double MARKED_NAN = Double.longBitsToDouble(0xfff8_1234_0000_0000L);

  private static final double[] ODD_NUMBERS = {
    0.0,
    -0.0,
    MARKED_NAN,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.MIN_VALUE,
    Float.MIN_VALUE,
    Float.MAX_VALUE,
    -Double.MAX_VALUE,
    1
  };

  private Bits() {}

  /** Returns an array in which a third of the values lie at the edges of the type. */
  static Object random(ElementType type, int length, Random random) {
    Object array = type.newArray(length);
    long sign = 1L << (8 * type.bytes(1) - 1);
    for (int i = 0; i < length; i++) {
      boolean odd = random.nextInt(3) == 0;
      if (type.isFloating()) {
        set(
            array,
            i,
            odd ? ODD_NUMBERS[random.nextInt(ODD_NUMBERS.length)] : random.nextGaussian());
      } else {
        set(array, i, odd ? random.nextInt(2) * sign + random.nextInt(3) - 1 : random.nextLong());
      }
    }
    return array;
  }

  static long get(Object array, int i) {
    if (array instanceof double[] doubles) {
      return Double.doubleToRawLongBits(doubles[i]);
    } else if (array instanceof float[] floats) {
      return Float.floatToRawIntBits(floats[i]);
    } else if (array instanceof boolean[] flags) {
      return flags[i] ? 1 : 0;
    }
    return Array.getLong(array, i);
  }

  static long[] of(Object array) {
    long[] bits = new long[Array.getLength(array)];
    for (int i = 0; i < bits.length; i++) {
      bits[i] = get(array, i);
    }
    return bits;
  }

  static void set(Object array, int i, double value) {
    if (array instanceof float[] floats) {
      floats[i] = (float) value;
    } else {
      ((double[]) array)[i] = value;
    }
  }

  static void set(Object array, int i, long value) {
    if (array instanceof long[] longs) {
      longs[i] = value;
    } else if (array instanceof int[] ints) {
      ints[i] = (int) value;
    } else if (array instanceof short[] shorts) {
      shorts[i] = (short) value;
    } else if (array instanceof char[] chars) {
      chars[i] = (char) value;
    } else if (array instanceof byte[] bytes) {
      bytes[i] = (byte) value;
    } else {
      ((boolean[]) array)[i] = (value & 1) != 0;
    }
  }

  static Object copyOf(ElementType type, Object array, int from, int to) {
    Object copy = type.newArray(to - from);
    System.arraycopy(array, from, copy, 0, to - from);
    return copy;
  }
}
