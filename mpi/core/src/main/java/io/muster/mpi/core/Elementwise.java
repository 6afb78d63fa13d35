package io.muster.mpi.core;

import io.muster.Op;
import java.lang.reflect.Array;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/** Applies MPI's predefined ops to two operands that are both in this rank's memory. */
public final class Elementwise {
  /** PROD for complex numbers, each of which is a real part followed by an imaginary one. */
  public static final Reducer COMPLEX_PRODUCT = Reducer.of("PROD", Elementwise::multiply);

  /** MAX for bytes that stand for 0 to 255. */
  public static final Reducer UNSIGNED_MAX =
      Reducer.of("MAX", of((a, b) -> Math.max(a & 0xff, b & 0xff), Math::max));

  public static final Reducer UNSIGNED_MIN =
      Reducer.of("MIN", of((a, b) -> Math.min(a & 0xff, b & 0xff), Math::min));

  private static final Map<Reducer, LongBinaryOperator> ON_INTEGERS =
      Map.ofEntries(
          Map.entry(Reducer.MAX, Math::max),
          Map.entry(Reducer.MIN, Math::min),
          Map.entry(Reducer.SUM, Long::sum),
          Map.entry(Reducer.PROD, (a, b) -> a * b),
          Map.entry(Reducer.BAND, (a, b) -> a & b),
          Map.entry(Reducer.BOR, (a, b) -> a | b),
          Map.entry(Reducer.BXOR, (a, b) -> a ^ b),
          Map.entry(Reducer.LAND, (a, b) -> a != 0 && b != 0 ? 1 : 0),
          Map.entry(Reducer.LOR, (a, b) -> a != 0 || b != 0 ? 1 : 0),
          Map.entry(Reducer.LXOR, (a, b) -> (a != 0) != (b != 0) ? 1 : 0));

  private static final Map<Reducer, DoubleBinaryOperator> ON_FLOATS =
      Map.of(
          Reducer.MAX, Math::max,
          Reducer.MIN, Math::min,
          Reducer.SUM, Double::sum,
          Reducer.PROD, (a, b) -> a * b);

  private Elementwise() {}

  /** Returns the function of any op for a datatype, or throws if the op does not apply to it. */
  public static Combiner combiner(Reducer reducer, TypeMap type) {
    Combiner own = reducer.combiner();
    if (own != null) {
      return own;
    }
    Op unused = reducer.op(type);
    LongBinaryOperator onIntegers = ON_INTEGERS.get(reducer);
    if (onIntegers == null) {
      throw ErrorClass.OP.error("%s applies only to windows", reducer);
    }
    return of(onIntegers, ON_FLOATS.getOrDefault(reducer, (a, b) -> b));
  }

  private static Combiner of(LongBinaryOperator onIntegers, DoubleBinaryOperator onFloats) {
    return (in, inOut) -> {
      Object right = inOut.toArray();
      apply(in.toArray(), right, onIntegers, onFloats);
      inOut.fill(right);
    };
  }

  private static void apply(Object in, Object inOut, LongBinaryOperator f, DoubleBinaryOperator g) {
    for (int i = 0, length = Array.getLength(in); i < length; i++) {
      if (inOut instanceof double[] b) {
        b[i] = g.applyAsDouble(((double[]) in)[i], b[i]);
      } else if (inOut instanceof float[] b) {
        b[i] = (float) g.applyAsDouble(((float[]) in)[i], b[i]);
      } else if (inOut instanceof long[] b) {
        b[i] = f.applyAsLong(((long[]) in)[i], b[i]);
      } else if (inOut instanceof int[] b) {
        b[i] = (int) f.applyAsLong(((int[]) in)[i], b[i]);
      } else if (inOut instanceof short[] b) {
        b[i] = (short) f.applyAsLong(((short[]) in)[i], b[i]);
      } else if (inOut instanceof char[] b) {
        b[i] = (char) f.applyAsLong(((char[]) in)[i], b[i]);
      } else if (inOut instanceof byte[] b) {
        b[i] = (byte) f.applyAsLong(((byte[]) in)[i], b[i]);
      } else if (inOut instanceof boolean[] b) {
        b[i] = f.applyAsLong(((boolean[]) in)[i] ? 1 : 0, b[i] ? 1 : 0) != 0;
      }
    }
  }

  private static void multiply(Data in, Data inOut) {
    Object left = in.toArray();
    Object right = inOut.toArray();
    for (int i = 0; i < in.length(); i += 2) {
      if (left instanceof double[] a && right instanceof double[] b) {
        double real = a[i] * b[i] - a[i + 1] * b[i + 1];
        b[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
        b[i] = real;
      } else if (left instanceof float[] a && right instanceof float[] b) {
        float real = a[i] * b[i] - a[i + 1] * b[i + 1];
        b[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
        b[i] = real;
      }
    }
    inOut.fill(right);
  }
}
