package io.muster.test.compare;

/**
 * A bound on one figure.
 *
 * @param against what the figure is divided by, or empty if the bound is on the figure itself
 * @param limit the most that the ratio, or the figure, may be, or {@link #NONE}
 */
record Target(String name, String unit, String against, double limit) {
  /** No bound: the figure is only reported. */
  static final double NONE = Double.NaN;

  static Target ratio(String name, String unit, String against, double limit) {
    return new Target(name, unit, against, limit);
  }

  static Target absolute(String name, String unit, double limit) {
    return new Target(name, unit, "", limit);
  }

  boolean hasLimit() {
    return !Double.isNaN(limit);
  }

  boolean isRatio() {
    return !against.isEmpty();
  }
}
