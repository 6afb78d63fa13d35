package io.muster.runtime.data;

/**
 * The built-in ops as loops that the optimizing compiler turns into vector instructions. {@link
 * Operator} defines the ops, and each loop here gives the same bits.
 *
 * <p>The compiler of JDK 17 vectorizes a loop only if it has one type, a short body with no branch,
 * and one index for all its arrays. So each op and type has a loop of its own. Each is also a
 * method of its own, so that a program's first use of one op leaves the compiled code of the others
 * alone.
 */
final class VectorLoops {
  /** Sets {@code c[n] = a[n] ∘ b[n]} for each n in a range of three arrays of type A. */
  interface Loop<A> {
    void run(A a, A b, A c, int from, int to);
  }

  private VectorLoops() {}

  /**
   * Tells whether the result needs an array that is neither operand. That is so for the minimum and
   * maximum of integers narrower than an int.
   *
   * <p>The compiler does not vectorize {@link Math#min} on integers, so these loops choose by the
   * top bit of {@link #less}. But the compiler vectorizes a shift of a narrow element only if the
   * element comes straight from an array. So a first loop stores the value of {@code less} in the
   * result's array, and a second loop shifts it.
   */
  static boolean needsThirdArray(Operator op, ElementType type) {
    return (op == Operator.MIN || op == Operator.MAX) && type.bytes(1) < Integer.BYTES;
  }

  /** Returns the loop for arrays of a type. The op must fit the type, and not be REPLACE. */
  @SuppressWarnings("unchecked") // The loop casts each array to its own type.
  static Loop<Object> of(Operator op, ElementType type) {
    Loop<?> loop =
        switch (type) {
          case DOUBLE -> doubles(op);
          case FLOAT -> floats(op);
          case LONG -> longs(op);
          case INT -> ints(op);
          case SHORT -> shorts(op);
          case CHAR -> chars(op);
          case BYTE, OBJECT -> bytes(op);
          case BOOLEAN -> booleans(op);
        };
    return (Loop<Object>) loop;
  }

  private static Loop<double[]> doubles(Operator op) {
    return switch (op) {
      case SUM ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] + b[n];
            }
          };
      case PRODUCT ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] * b[n];
            }
          };
      case MIN ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = Math.min(a[n], b[n]);
            }
          };
      default ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = Math.max(a[n], b[n]);
            }
          };
    };
  }

  private static Loop<float[]> floats(Operator op) {
    return switch (op) {
      case SUM ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] + b[n];
            }
          };
      case PRODUCT ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] * b[n];
            }
          };
      case MIN ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = Math.min(a[n], b[n]);
            }
          };
      default ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = Math.max(a[n], b[n]);
            }
          };
    };
  }

  private static Loop<long[]> longs(Operator op) {
    return switch (op) {
      case SUM ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] + b[n];
            }
          };
      case PRODUCT ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] * b[n];
            }
          };
      case MIN ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = choose(less(a[n], b[n]) >> 63, a[n], b[n]);
            }
          };
      case MAX ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = choose(less(a[n], b[n]) >> 63, b[n], a[n]);
            }
          };
      case AND ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] & b[n];
            }
          };
      case OR ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] | b[n];
            }
          };
      default ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] ^ b[n];
            }
          };
    };
  }

  private static Loop<int[]> ints(Operator op) {
    return switch (op) {
      case SUM ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] + b[n];
            }
          };
      case PRODUCT ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] * b[n];
            }
          };
      case MIN ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = choose(less(a[n], b[n]) >> 31, a[n], b[n]);
            }
          };
      case MAX ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = choose(less(a[n], b[n]) >> 31, b[n], a[n]);
            }
          };
      case AND ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] & b[n];
            }
          };
      case OR ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] | b[n];
            }
          };
      default ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] ^ b[n];
            }
          };
    };
  }

  private static Loop<short[]> shorts(Operator op) {
    return switch (op) {
      case SUM ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (short) (a[n] + b[n]);
            }
          };
      case PRODUCT ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (short) (a[n] * b[n]);
            }
          };
      case MIN ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (short) less(a[n], b[n]);
            }
            for (int n = from; n < to; n++) {
              c[n] = (short) choose(c[n] >> 15, a[n], b[n]);
            }
          };
      case MAX ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (short) less(a[n], b[n]);
            }
            for (int n = from; n < to; n++) {
              c[n] = (short) choose(c[n] >> 15, b[n], a[n]);
            }
          };
      case AND ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (short) (a[n] & b[n]);
            }
          };
      case OR ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (short) (a[n] | b[n]);
            }
          };
      default ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (short) (a[n] ^ b[n]);
            }
          };
    };
  }

  private static Loop<char[]> chars(Operator op) {
    return switch (op) {
      case SUM ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (char) (a[n] + b[n]);
            }
          };
      case PRODUCT ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (char) (a[n] * b[n]);
            }
          };
      case MIN ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (char) below(a[n], b[n]);
            }
            for (int n = from; n < to; n++) {
              c[n] = (char) choose(-(c[n] >>> 15), a[n], b[n]);
            }
          };
      case MAX ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (char) below(a[n], b[n]);
            }
            for (int n = from; n < to; n++) {
              c[n] = (char) choose(-(c[n] >>> 15), b[n], a[n]);
            }
          };
      case AND ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (char) (a[n] & b[n]);
            }
          };
      case OR ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (char) (a[n] | b[n]);
            }
          };
      default ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (char) (a[n] ^ b[n]);
            }
          };
    };
  }

  private static Loop<byte[]> bytes(Operator op) {
    return switch (op) {
      case SUM ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (byte) (a[n] + b[n]);
            }
          };
      case PRODUCT ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (byte) (a[n] * b[n]);
            }
          };
      case MIN ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (byte) less(a[n], b[n]);
            }
            for (int n = from; n < to; n++) {
              c[n] = (byte) choose(c[n] >> 7, a[n], b[n]);
            }
          };
      case MAX ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (byte) less(a[n], b[n]);
            }
            for (int n = from; n < to; n++) {
              c[n] = (byte) choose(c[n] >> 7, b[n], a[n]);
            }
          };
      case AND ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (byte) (a[n] & b[n]);
            }
          };
      case OR ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (byte) (a[n] | b[n]);
            }
          };
      default ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = (byte) (a[n] ^ b[n]);
            }
          };
    };
  }

  @SuppressWarnings("ShortCircuitBoolean") // A branch would keep the loop from being vectorized.
  private static Loop<boolean[]> booleans(Operator op) {
    return switch (op) {
      case AND ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] & b[n];
            }
          };
      case OR ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] | b[n];
            }
          };
      default ->
          (a, b, c, from, to) -> {
            for (int n = from; n < to; n++) {
              c[n] = a[n] ^ b[n];
            }
          };
    };
  }

  /** Returns a number whose top bit, at the operands' own width, is set if {@code a < b}. */
  private static int less(int a, int b) {
    return (a - b) ^ ((a ^ b) & ((a - b) ^ a));
  }

  private static long less(long a, long b) {
    return (a - b) ^ ((a ^ b) & ((a - b) ^ a));
  }

  /** Does {@link #less} for unsigned operands. */
  private static int below(int a, int b) {
    return (a - b) ^ ((a ^ b) & ((a - b) ^ b));
  }

  /** Returns {@code a} if the mask is all ones, and {@code b} if it is zero. */
  private static int choose(int mask, int a, int b) {
    return b ^ ((a ^ b) & mask);
  }

  private static long choose(long mask, long a, long b) {
    return b ^ ((a ^ b) & mask);
  }
}
