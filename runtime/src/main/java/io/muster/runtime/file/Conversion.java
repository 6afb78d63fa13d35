package io.muster.runtime.file;

import io.muster.SharedFiles.Dtype;
import java.nio.ByteBuffer;

/**
 * Turns the numbers in one buffer into numbers of another type in a second, and stops at one that
 * the second type cannot hold. The types differ, and neither is complex. A boolean counts as 0 or
 * 1.
 */
final class Conversion {
  private static final double TWO_TO_63 = 0x1p63;

  private final Dtype from;
  private final Dtype to;
  private final ByteBuffer source;
  private final ByteBuffer target;
  private final boolean rounds;
  private final boolean fromFloats;
  private final boolean toFloats;

  /** The range of an integer target, as far as a long reaches. */
  private final long min;

  private final long max;

  /** With {@code rounds}, a float may become the nearest finite float of a narrower type. */
  Conversion(Dtype from, ByteBuffer source, Dtype to, ByteBuffer target, boolean rounds) {
    this.from = from;
    this.to = to;
    this.source = source;
    this.target = target;
    fromFloats = Dtypes.kind(from) == 'f';
    toFloats = Dtypes.kind(to) == 'f';
    this.rounds = rounds && fromFloats;
    int unusedBits = Long.SIZE - Byte.SIZE * Dtypes.bytes(to);
    boolean signed = Dtypes.kind(to) == 'i';
    min = signed ? Long.MIN_VALUE >> unusedBits : 0;
    max = to == Dtype.BOOL ? 1 : signed ? ~min : -1L >>> Math.max(1, unusedBits);
  }

  /** Returns the index of the first number that does not fit, or else {@code end}. */
  int convert(int start, int end) {
    int i = start;
    if (fromFloats) {
      while (i < end && putFloat(i, floatAt(i))) {
        i++;
      }
    } else {
      while (i < end && putInteger(i, integerAt(i))) {
        i++;
      }
    }
    return i;
  }

  /** Returns a number of the source, for a message. */
  String describe(int i) {
    return switch (from) {
      case FLOAT64 -> Double.toString(floatAt(i));
      case FLOAT16, FLOAT32 -> Float.toString((float) floatAt(i));
      case UINT64 -> Long.toUnsignedString(integerAt(i));
      default -> Long.toString(integerAt(i));
    };
  }

  private double floatAt(int i) {
    return switch (from) {
      case FLOAT16 -> Float16.toDouble(source.getShort(2 * i));
      case FLOAT32 -> source.getFloat(4 * i);
      default -> source.getDouble(8 * i);
    };
  }

  /** A uint64 of 2^63 or more comes back negative. */
  private long integerAt(int i) {
    return switch (from) {
      case BOOL -> source.get(i) == 0 ? 0 : 1;
      case INT8 -> source.get(i);
      case UINT8 -> Byte.toUnsignedLong(source.get(i));
      case INT16 -> source.getShort(2 * i);
      case UINT16 -> source.getChar(2 * i);
      case INT32 -> source.getInt(4 * i);
      case UINT32 -> Integer.toUnsignedLong(source.getInt(4 * i));
      default -> source.getLong(8 * i);
    };
  }

  private boolean putInteger(int i, long value) {
    if (value < 0 && from == Dtype.UINT64) {
      return toFloats && isExactDouble(value) && putFloat(i, 2.0 * (double) (value >>> 1));
    } else if (toFloats) {
      return isExactDouble(Math.abs(value)) && putFloat(i, (double) value);
    } else if (value < min || value > max) {
      return false;
    }
    switch (to) {
      case BOOL, INT8, UINT8 -> target.put(i, (byte) value);
      case INT16, UINT16 -> target.putShort(2 * i, (short) value);
      case INT32, UINT32 -> target.putInt(4 * i, (int) value);
      default -> target.putLong(8 * i, value);
    }
    return true;
  }

  private static boolean isExactDouble(long unsigned) {
    return Long.numberOfLeadingZeros(unsigned) + Long.numberOfTrailingZeros(unsigned) >= 64 - 53;
  }

  private boolean putFloat(int i, double value) {
    switch (to) {
      case FLOAT64 -> {
        target.putDouble(8 * i, value);
        return true;
      }
      case FLOAT32 -> {
        target.putFloat(4 * i, (float) value);
        return standsFor((float) value, value);
      }
      case FLOAT16 -> {
        short half = Float16.of(value);
        target.putShort(2 * i, half);
        return standsFor(Float16.toDouble(half), value);
      }
      default -> {
        if (to == Dtype.UINT64 && value >= TWO_TO_63 && value < 2 * TWO_TO_63) {
          target.putLong(8 * i, (long) (value / 2) << 1);
          return true;
        }
        return value < TWO_TO_63 && (double) (long) value == value && putInteger(i, (long) value);
      }
    }
  }

  private boolean standsFor(double narrow, double value) {
    return (rounds && Double.isFinite(narrow)) || narrow == value || Double.isNaN(value);
  }
}
