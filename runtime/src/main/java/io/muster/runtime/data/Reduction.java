package io.muster.runtime.data;

import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** Combines arrays element by element: what stands behind an {@code Op}. Immutable. */
public final class Reduction {
  /**
   * Below this length, elements are combined one by one. That also keeps short runs out of the
   * vector loops, which the compiler would not vectorize if it had mostly seen them short.
   */
  private static final int VECTOR_MIN_LENGTH = 64;

  private final Operator operator;
  private final @Nullable LongBinaryOperator onLongs;
  private final @Nullable DoubleBinaryOperator onDoubles;

  private Reduction(
      Operator operator,
      @Nullable LongBinaryOperator onLongs,
      @Nullable DoubleBinaryOperator onDoubles) {
    this.operator = operator;
    this.onLongs = onLongs;
    this.onDoubles = onDoubles;
  }

  public static Reduction of(Operator operator) {
    return new Reduction(operator, null, null);
  }

  public static Reduction ofLong(LongBinaryOperator f) {
    return new Reduction(Operator.CUSTOM, Objects.requireNonNull(f, "f"), null);
  }

  public static Reduction ofDouble(DoubleBinaryOperator f) {
    return new Reduction(Operator.CUSTOM, null, Objects.requireNonNull(f, "f"));
  }

  public Operator operator() {
    return operator;
  }

  /** Tells whether this is user code, which must not run under the runtime's lock. */
  public boolean isCustom() {
    return operator == Operator.CUSTOM;
  }

  /** Returns this reduction, or throws if it does not apply to the type. */
  public Reduction fitting(ElementType type) {
    boolean fits =
        onLongs != null
            ? type.isInteger()
            : onDoubles != null ? type.isFloating() : operator.fits(type);
    if (!fits) {
      throw new IllegalArgumentException(this + " does not apply to elements of type " + type);
    }
    return this;
  }

  /** Sets {@code out = left ∘ right} on plain spans. {@code out} may be either operand. */
  public void combine(
      Span left, int leftIndex, Span right, int rightIndex, Span out, int outIndex, int count) {
    if (operator == Operator.REPLACE) {
      Span.copy(right, rightIndex, out, outIndex, count);
    } else if (count < VECTOR_MIN_LENGTH || isCustom()) {
      combineEach(left, leftIndex, right, rightIndex, out, outIndex, count);
    } else {
      combineInVectors(left, leftIndex, right, rightIndex, out, outIndex, count);
    }
  }

  /**
   * Combines with {@link VectorLoops}, which use the same index in all their arrays. Operands that
   * lie at different indexes are copied piece by piece to the staging arrays, and combined there.
   */
  private void combineInVectors(
      Span left, int leftIndex, Span right, int rightIndex, Span out, int outIndex, int count) {
    ElementType type = out.type();
    int i = left.base() + leftIndex;
    int j = right.base() + rightIndex;
    int k = out.base() + outIndex;
    VectorLoops.Loop<Object> loop = VectorLoops.of(operator, type);
    boolean needsThird = VectorLoops.needsThirdArray(operator, type);
    if (i == k && j == k && !needsThird) {
      loop.run(left.memory, right.memory, out.memory, k, k + count);
      return;
    }
    Object a = Staging.array(type, 0);
    Object b = Staging.array(type, 1);
    Object result = needsThird ? Staging.array(type, 2) : a;
    for (int done = 0, piece; done < count; done += piece) {
      piece = Math.min(count - done, Staging.length(type));
      System.arraycopy(left.memory, i + done, a, 0, piece);
      System.arraycopy(right.memory, j + done, b, 0, piece);
      loop.run(a, b, result, 0, piece);
      System.arraycopy(result, 0, out.memory, k + done, piece);
    }
  }

  private void combineEach(
      Span left, int leftIndex, Span right, int rightIndex, Span out, int outIndex, int count) {
    Object a = left.array();
    Object b = right.array();
    Object c = out.array();
    int i = left.base() + leftIndex;
    int j = right.base() + rightIndex;
    int k = out.base() + outIndex;
    switch (out.type()) {
      case DOUBLE -> combine((double[]) a, i, (double[]) b, j, (double[]) c, k, count);
      case FLOAT -> combine((float[]) a, i, (float[]) b, j, (float[]) c, k, count);
      case LONG -> combine((long[]) a, i, (long[]) b, j, (long[]) c, k, count);
      case INT -> combine((int[]) a, i, (int[]) b, j, (int[]) c, k, count);
      case BOOLEAN -> combine((boolean[]) a, i, (boolean[]) b, j, (boolean[]) c, k, count);
      default -> {
        for (int n = 0; n < count; n++) {
          out.setLong(
              outIndex + n,
              apply(out.type(), left.getLong(leftIndex + n), right.getLong(rightIndex + n)));
        }
      }
    }
  }

  private void combine(double[] a, int i, double[] b, int j, double[] c, int k, int count) {
    for (int n = 0; n < count; n++) {
      c[k + n] = applyFloating(a[i + n], b[j + n]);
    }
  }

  private void combine(float[] a, int i, float[] b, int j, float[] c, int k, int count) {
    for (int n = 0; n < count; n++) {
      c[k + n] = (float) applyFloating(a[i + n], b[j + n]);
    }
  }

  private void combine(long[] a, int i, long[] b, int j, long[] c, int k, int count) {
    for (int n = 0; n < count; n++) {
      c[k + n] = apply(a[i + n], b[j + n]);
    }
  }

  private void combine(int[] a, int i, int[] b, int j, int[] c, int k, int count) {
    for (int n = 0; n < count; n++) {
      c[k + n] = (int) apply(ElementType.INT, a[i + n], b[j + n]);
    }
  }

  private void combine(boolean[] a, int i, boolean[] b, int j, boolean[] c, int k, int count) {
    for (int n = 0; n < count; n++) {
      c[k + n] = apply(a[i + n] ? 1 : 0, b[j + n] ? 1 : 0) != 0;
    }
  }

  /**
   * Applies the op to narrow integers. A built-in op wraps around, but a result of a user's
   * function that does not fit the type is an error.
   */
  private long apply(ElementType type, long a, long b) {
    long result = apply(a, b);
    if (onLongs != null && !type.holds(result)) {
      throw new ArithmeticException(
          "%s gave %s for %s and %s, which does not fit an element of type %s; to wrap around, cast the result to %s"
              .formatted(this, result, a, b, type, type));
    }
    return result;
  }

  private long apply(long a, long b) {
    return onLongs != null ? onLongs.applyAsLong(a, b) : operator.apply(a, b);
  }

  private double applyFloating(double a, double b) {
    return onDoubles != null ? onDoubles.applyAsDouble(a, b) : operator.applyFloating(a, b);
  }

  @Override
  public String toString() {
    return onLongs != null ? "Op.ofLong" : onDoubles != null ? "Op.ofDouble" : "Op." + operator;
  }
}
