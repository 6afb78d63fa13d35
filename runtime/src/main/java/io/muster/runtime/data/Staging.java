package io.muster.runtime.data;

import org.jspecify.annotations.Nullable;

/**
 * Brings operands to one index, which {@link VectorLoops} needs. Operands that lie at different
 * indexes are copied piece by piece to arrays that stay in the processor's first cache, and
 * combined there. A thread keeps three such arrays of {@value #PIECE_BYTES} bytes for each type it
 * has used.
 */
final class Staging {
  private static final int PIECE_BYTES = 8 << 10;
  private static final int TYPES = ElementType.values().length;

  /** Holds only classes of the JDK, so that a host's thread does not keep Muster's loaded. */
  private static final ThreadLocal<Object[] @Nullable []> ARRAYS = new ThreadLocal<>();

  private Staging() {}

  /** Does {@link Reduction#combine} for a built-in op. */
  static void combine(
      Operator op,
      Span left,
      int leftIndex,
      Span right,
      int rightIndex,
      Span out,
      int outIndex,
      int count) {
    ElementType type = out.type();
    int i = left.base() + leftIndex;
    int j = right.base() + rightIndex;
    int k = out.base() + outIndex;
    VectorLoops.Loop<Object> loop = VectorLoops.of(op, type);
    boolean needsThird = VectorLoops.needsThirdArray(op, type);
    if (i == k && j == k && !needsThird) {
      loop.run(left.memory, right.memory, out.memory, k, k + count);
      return;
    }
    Object[] arrays = arraysOf(type);
    Object result = arrays[needsThird ? 2 : 0];
    for (int done = 0, piece; done < count; done += piece) {
      piece = Math.min(count - done, type.elements(PIECE_BYTES));
      System.arraycopy(left.memory, i + done, arrays[0], 0, piece);
      System.arraycopy(right.memory, j + done, arrays[1], 0, piece);
      loop.run(arrays[0], arrays[1], result, 0, piece);
      System.arraycopy(result, 0, out.memory, k + done, piece);
    }
  }

  private static Object[] arraysOf(ElementType type) {
    Object[][] byType = ARRAYS.get();
    if (byType == null) {
      byType = new Object[TYPES][];
      ARRAYS.set(byType);
    }
    if (byType[type.ordinal()] == null) {
      int length = type.elements(PIECE_BYTES);
      byType[type.ordinal()] =
          new Object[] {type.newArray(length), type.newArray(length), type.newArray(length)};
    }
    return byType[type.ordinal()];
  }
}
