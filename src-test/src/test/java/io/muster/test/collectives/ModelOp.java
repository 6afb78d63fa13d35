package io.muster.test.collectives;

import io.muster.Op;
import io.muster.test.messages.Element;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** An op, beside a second definition of it on the values that {@link Element} keeps. */
enum ModelOp {
  SUM,
  PRODUCT,
  MIN,
  MAX,
  AND,
  OR,
  XOR,
  REPLACE,
  /** Composes maps x → ax + b modulo 16, each packed in a byte. It does not commute. */
  COMPOSE;

  static ModelOp any(Element type, SplittableRandom random) {
    List<ModelOp> fitting = Arrays.stream(values()).filter(op -> op.fits(type)).toList();
    boolean ordered = COMPOSE.fits(type) && random.nextInt(3) == 0;
    return ordered ? COMPOSE : fitting.get(random.nextInt(fitting.size()));
  }

  private boolean fits(Element type) {
    return switch (this) {
      case AND, OR, XOR -> !type.isFloating();
      case REPLACE -> true;
      default -> type != Element.BOOLEAN;
    };
  }

  Op op(Element type) {
    return switch (this) {
      case SUM -> Op.SUM;
      case PRODUCT -> Op.PRODUCT;
      case MIN -> Op.MIN;
      case MAX -> Op.MAX;
      case AND -> Op.AND;
      case OR -> Op.OR;
      case XOR -> Op.XOR;
      case REPLACE -> Op.REPLACE;
      case COMPOSE ->
          type.isFloating()
              ? Op.ofDouble((a, b) -> (double) compose((long) a, (long) b))
              : Op.ofLong((a, b) -> type.of(compose(a, b)));
    };
  }

  /** Floating-point operands are such that no bracketing rounds, and products stay odd. */
  long[] operands(Element type, long seed, int length) {
    long[] values = Element.LONG.random(seed, length);
    for (int i = 0; i < length; i++) {
      long any = values[i];
      values[i] =
          type.of(
              switch (this) {
                case COMPOSE -> (any & 0xff) | 0x10;
                case PRODUCT -> type.isFloating() ? ((any & 2) - 1) << (any >>> 62) : any | 1;
                default -> type.isFloating() ? any % 1000 : any;
              });
    }
    return values;
  }

  long[] apply(Element type, long[] left, long[] right) {
    long[] result = new long[left.length];
    for (int i = 0; i < result.length; i++) {
      result[i] = type.of(apply(number(type, left[i]), number(type, right[i])));
    }
    return result;
  }

  private long apply(long a, long b) {
    return switch (this) {
      case SUM -> a + b;
      case PRODUCT -> a * b;
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
      case AND -> a & b;
      case OR -> a | b;
      case XOR -> a ^ b;
      case REPLACE -> b;
      case COMPOSE -> compose(a, b);
    };
  }

  private static long number(Element type, long value) {
    return type.isFloating() ? (long) Double.longBitsToDouble(value) : value;
  }

  private static long compose(long first, long second) {
    long factor = (second >> 4) & 15;
    return ((((first >> 4) * factor) & 15) << 4) | (((first & 15) * factor + second) & 15);
  }
}
