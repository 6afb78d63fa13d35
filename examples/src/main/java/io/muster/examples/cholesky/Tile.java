package io.muster.examples.cholesky;

/**
 * A square part of a matrix, row after row. A record, so it travels without being registered. No
 * method changes a tile.
 */
record Tile(int side, double[] cells) {
  /** Returns a tile of the matrix to factor, which is symmetric and positive definite. */
  static Tile ofMatrix(int side, int tileRow, int tileColumn) {
    double[] cells = new double[side * side];
    for (int i = 0; i < side; i++) {
      for (int j = 0; j < side; j++) {
        int distance = Math.abs((tileRow - tileColumn) * side + i - j);
        cells[i * side + j] = 1.0 / (1 + distance);
      }
    }
    return new Tile(side, cells);
  }

  /** Returns the lower triangle L for which L·Lᵀ is this tile. */
  Tile factor() {
    double[] l = new double[cells.length];
    for (int i = 0; i < side; i++) {
      for (int j = 0; j <= i; j++) {
        double rest = cells[i * side + j] - dot(l, i, l, j, j);
        l[i * side + j] = i == j ? Math.sqrt(rest) : rest / l[j * side + j];
      }
    }
    return new Tile(side, l);
  }

  /** Returns the X for which X·Lᵀ is this tile. */
  Tile solve(Tile l) {
    double[] x = new double[cells.length];
    for (int i = 0; i < side; i++) {
      for (int j = 0; j < side; j++) {
        x[i * side + j] = (cells[i * side + j] - dot(x, i, l.cells, j, j)) / l.cells[j * side + j];
      }
    }
    return new Tile(side, x);
  }

  /** Returns this tile less A·Bᵀ. */
  Tile minusProduct(Tile a, Tile b) {
    double[] rest = new double[cells.length];
    for (int i = 0; i < side; i++) {
      for (int j = 0; j < side; j++) {
        rest[i * side + j] = cells[i * side + j] - dot(a.cells, i, b.cells, j, side);
      }
    }
    return new Tile(side, rest);
  }

  double largestMagnitude() {
    double largest = 0;
    for (double cell : cells) {
      largest = Math.max(largest, Math.abs(cell));
    }
    return largest;
  }

  private double dot(double[] a, int rowOfA, double[] b, int rowOfB, int length) {
    double sum = 0;
    for (int k = 0; k < length; k++) {
      sum += a[rowOfA * side + k] * b[rowOfB * side + k];
    }
    return sum;
  }
}
