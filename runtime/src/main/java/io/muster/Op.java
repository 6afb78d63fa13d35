package io.muster;

import io.muster.runtime.data.Opaque;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Reduction;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/**
 * How a reduction combines two elements. With a built-in op, integers wrap on overflow. A call
 * throws {@link IllegalArgumentException} if its op does not fit its element type.
 */
public final class Op extends Opaque<Reduction> {
  /** Adds numbers. */
  public static final Op SUM = new Op(Reduction.of(Operator.SUM));

  /** Multiplies numbers. */
  public static final Op PRODUCT = new Op(Reduction.of(Operator.PRODUCT));

  /** Keeps the smaller number, as {@link Math#min} does. */
  public static final Op MIN = new Op(Reduction.of(Operator.MIN));

  /** Keeps the larger number, as {@link Math#max} does. */
  public static final Op MAX = new Op(Reduction.of(Operator.MAX));

  /** Bitwise AND of integers, logical AND of booleans. */
  public static final Op AND = new Op(Reduction.of(Operator.AND));

  /** Bitwise OR of integers, logical OR of booleans. */
  public static final Op OR = new Op(Reduction.of(Operator.OR));

  /** Bitwise XOR of integers, logical XOR of booleans. */
  public static final Op XOR = new Op(Reduction.of(Operator.XOR));

  /** Keeps the later value: the highest rank's in a reduction, the origin's in a window. */
  public static final Op REPLACE = new Op(Reduction.of(Operator.REPLACE));

  private Op(Reduction reduction) {
    super(reduction);
  }

  /**
   * Local: makes an op for doubles and floats. The function must be associative and need not
   * commute: its first argument comes from the lower ranks. If it throws, the reduction throws
   * {@link TaskFailedException} on that rank and the communicator is revoked.
   *
   * @throws NullPointerException if {@code f} is null
   */
  public static Op ofDouble(DoubleBinaryOperator f) {
    return new Op(Reduction.ofDouble(f));
  }

  /**
   * Local: makes an op for longs, ints, shorts, chars and bytes, under the rules of {@link
   * #ofDouble}. A result that does not fit the element type counts as an {@link
   * ArithmeticException} that the function threw; a function that is to wrap around casts its
   * result.
   *
   * @throws NullPointerException if {@code f} is null
   */
  public static Op ofLong(LongBinaryOperator f) {
    return new Op(Reduction.ofLong(f));
  }

  /** Local: names the op, for diagnostics. */
  @Override
  public String toString() {
    return contentOf(this).toString();
  }
}
