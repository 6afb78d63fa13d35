package io.muster.runtime.file;

/** IEEE 754's half precision: a sign, 5 bits of exponent and 10 of fraction. */
final class Float16 {
  private static final int SIGN = 0x8000;
  private static final int INFINITY = 0x7c00;
  private static final int NAN = 0x7e00;
  private static final int FRACTION_BITS = 10;
  private static final int MIN_EXPONENT = -14;

  private Float16() {}

  static double toDouble(short bits) {
    int magnitude = bits & (SIGN - 1);
    // A subnormal number has the lowest exponent, and no leading one.
    int steps = Math.max(0, (magnitude >> FRACTION_BITS) - 1);
    double value =
        magnitude < INFINITY
            ? (magnitude - (steps << FRACTION_BITS)) * twoTo(steps + MIN_EXPONENT - FRACTION_BITS)
            : magnitude == INFINITY ? Double.POSITIVE_INFINITY : Double.NaN;
    return Math.copySign(value, bits);
  }

  /** Rounds to the nearest, ties to even. Going through a float would round twice. */
  static short of(double value) {
    if (Double.isNaN(value)) {
      return NAN;
    }
    int exponent = Math.min(Math.max(Math.getExponent(value), MIN_EXPONENT), 16);
    double significand = Math.rint(Math.abs(value) * twoTo(FRACTION_BITS - exponent));
    // The significand's leading one carries into the exponent's field.
    long magnitude = ((exponent - MIN_EXPONENT) << FRACTION_BITS) + (long) (int) significand;
    long sign = Double.doubleToRawLongBits(value) >> 48 & SIGN;
    return (short) (sign | Math.min(magnitude, INFINITY));
  }

  private static double twoTo(int exponent) {
    return Double.longBitsToDouble((long) (exponent + Double.MAX_EXPONENT) << 52);
  }
}
