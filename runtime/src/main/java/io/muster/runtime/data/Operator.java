package io.muster.runtime.data;

/**
 * The built-in ops, defined on {@code long} and {@code double}. For a narrower type, narrowing the
 * result gives the right value.
 */
public enum Operator {
  SUM,
  PRODUCT,
  MIN,
  MAX,
  AND,
  OR,
  XOR,
  REPLACE,
  /** A user's function. */
  CUSTOM;

  private static final Operator[] BY_CODE = values();

  public static Operator ofCode(int code) {
    return BY_CODE[code];
  }

  boolean fits(ElementType type) {
    return switch (this) {
      case SUM, PRODUCT, MIN, MAX -> type != ElementType.BOOLEAN;
      case AND, OR, XOR -> !type.isFloating();
      case REPLACE, CUSTOM -> true;
    };
  }

  /** Tells whether the low bits of the result depend on the low bits of the operands alone. */
  public boolean wraps() {
    return this == SUM || this == PRODUCT || this == AND || this == OR || this == XOR;
  }

  public long apply(long left, long right) {
    return switch (this) {
      case SUM -> left + right;
      case PRODUCT -> left * right;
      case MIN -> Math.min(left, right);
      case MAX -> Math.max(left, right);
      case AND -> left & right;
      case OR -> left | right;
      case XOR -> left ^ right;
      case REPLACE, CUSTOM -> right;
    };
  }

  double applyFloating(double left, double right) {
    return switch (this) {
      case SUM -> left + right;
      case PRODUCT -> left * right;
      case MIN -> Math.min(left, right);
      case MAX -> Math.max(left, right);
      default -> right;
    };
  }
}
