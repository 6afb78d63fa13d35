package io.muster.runtime.data;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * Changes the elements of any span in place. A single element of a common type is one load or
 * store, because the checks of a bulk move cost several times as much.
 */
public final class Elements {
  private static final int STAGE_BYTES = 8 << 10;

  /**
   * Two arrays of each type for each thread. The arrays of {@link Staging} cannot serve here, since
   * the copies into and out of these arrays may use those.
   */
  private static final ThreadLocal<Object[]> STAGES =
      ThreadLocal.withInitial(() -> new Object[2 * ElementType.values().length]);

  private Elements() {}

  /** A quick test that two spans share no memory. False means only that the test cannot tell. */
  public static boolean areApart(Span one, Span other) {
    return one.isPlain()
        && (other.isPlain()
            ? one.memory != other.memory
            : other.memory instanceof Buffer buffer && buffer.isDirect());
  }

  /** Like {@link Span#getLong}, but quicker for the common kinds of memory. */
  public static long getLong(Span span, int index) {
    if (span.memory instanceof LongBuffer longs) {
      return longs.get(span.position(index));
    } else if (span.memory instanceof long[] longs) {
      return longs[span.position(index)];
    } else if (span.memory instanceof IntBuffer ints) {
      return ints.get(span.position(index));
    } else if (span.memory instanceof ByteBuffer bytes) {
      return bytes.get(span.position(index));
    }
    return span.getLong(index);
  }

  /** Like {@link Span#setLong}, but quicker for the common kinds of memory. */
  public static void setLong(Span span, int index, long value) {
    if (span.memory instanceof LongBuffer longs) {
      longs.put(span.position(index), value);
    } else if (span.memory instanceof long[] longs) {
      longs[span.position(index)] = value;
    } else if (span.memory instanceof IntBuffer ints) {
      ints.put(span.position(index), (int) value);
    } else if (span.memory instanceof ByteBuffer bytes) {
      bytes.put(span.position(index), (byte) value);
    } else {
      span.setLong(index, value);
    }
  }

  /** Like {@link Span#copy}, but quicker for a single element. */
  public static void copy(Span from, int fromIndex, Span to, int toIndex, int count) {
    if (count == 1 && from.type().isInteger()) {
      setLong(to, toIndex, getLong(from, fromIndex));
    } else if (count == 1
        && from.memory instanceof double[] source
        && to.memory instanceof DoubleBuffer target) {
      target.put(to.position(toIndex), source[from.position(fromIndex)]);
    } else if (count == 1
        && from.memory instanceof DoubleBuffer source
        && to.memory instanceof double[] target) {
      target[to.position(toIndex)] = source.get(from.position(fromIndex));
    } else {
      Span.copy(from, fromIndex, to, toIndex, count);
    }
  }

  /** Sets {@code into = into ∘ operands} for a built-in op. The two ranges must not overlap. */
  public static void combine(Operator op, Span operands, int from, Span into, int at, int count) {
    if (op == Operator.REPLACE) {
      copy(operands, from, into, at, count);
    } else if (count == 1 && into.type().isInteger()) {
      setLong(into, at, op.apply(getLong(into, at), getLong(operands, from)));
    } else if (into.isPlain() && operands.isPlain()) {
      Reduction.of(op).combine(into, at, operands, from, into, at, count);
    } else {
      combineStaged(Reduction.of(op), operands, from, into, at, count);
    }
  }

  private static void combineStaged(
      Reduction reduction, Span operands, int from, Span into, int at, int count) {
    Span left = stage(into.type(), 0);
    Span right = stage(into.type(), 1);
    for (int done = 0, piece; done < count; done += piece) {
      piece = Math.min(count - done, left.length());
      copy(into, at + done, left, 0, piece);
      copy(operands, from + done, right, 0, piece);
      reduction.combine(left, 0, right, 0, left, 0, piece);
      copy(left, 0, into, at + done, piece);
    }
  }

  private static Span stage(ElementType type, int number) {
    Object[] arrays = STAGES.get();
    int slot = 2 * type.ordinal() + number;
    int length = type.elements(STAGE_BYTES);
    if (arrays[slot] == null) {
      arrays[slot] = type.newArray(length);
    }
    return Span.ofArray(type, arrays[slot], length, 0, length);
  }
}
