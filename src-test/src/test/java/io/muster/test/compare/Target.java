package io.muster.test.compare;

/**
 * A bound on one figure.
 *
 * @param against what the figure is divided by, or empty if the bound is on the figure itself
 * @param limit the most that the ratio, or the figure, may be
 * @param floor a looser limit that the design must meet in any case, or NaN
 */
record Target(String name, String unit, String against, double limit, double floor) {
  static Target ratio(String name, String unit, String against, double limit) {
    return new Target(name, unit, against, limit, Double.NaN);
  }

  static Target absolute(String name, String unit, double limit) {
    return new Target(name, unit, "", limit, Double.NaN);
  }

  Target withFloor(double looser) {
    return new Target(name, unit, against, limit, looser);
  }

  boolean isRatio() {
    return !against.isEmpty();
  }
}
