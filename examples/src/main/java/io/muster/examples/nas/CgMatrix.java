package io.muster.examples.nas;

import io.muster.examples.Block;
import java.util.Arrays;

/**
 * One rank's rows of the CG matrix, in compressed rows. The matrix is a weighted sum of outer
 * products of random sparse vectors; terms that fall on the same entry are kept apart.
 */
final class CgMatrix {
  private static final long SEED = 314_159_265L;
  private static final double CONDITION = 0.1;

  private final int[] rowStarts;
  private final int[] columns;
  private final double[] values;

  private interface Terms {
    void add(int row, int column, double value);
  }

  /** Generates the terms twice, to count and then to store, so that only these rows take memory. */
  CgMatrix(Cg.Problem problem, Block rows) {
    rowStarts = new int[rows.length() + 1];
    generate(problem, rows, (row, column, value) -> rowStarts[row - rows.start() + 1]++);
    for (int row = 0; row < rows.length(); row++) {
      rowStarts[row + 1] += rowStarts[row];
    }
    columns = new int[rowStarts[rows.length()]];
    values = new double[columns.length];
    int[] free = Arrays.copyOf(rowStarts, rows.length());
    generate(
        problem,
        rows,
        (row, column, value) -> {
          int at = free[row - rows.start()]++;
          columns[at] = column;
          values[at] = value;
        });
  }

  /** Writes these rows' part of the product with a whole vector. */
  void multiply(double[] vector, double[] product) {
    for (int row = 0; row < product.length; row++) {
      double sum = 0;
      for (int at = rowStarts[row]; at < rowStarts[row + 1]; at++) {
        sum += values[at] * vector[columns[at]];
      }
      product[row] = sum;
    }
  }

  private static void generate(Cg.Problem problem, Block rows, Terms terms) {
    NasRandom random = new NasRandom(SEED, 1);
    SparseVector v = new SparseVector(problem.nonzeros + 1);
    int powerOfTwo = Integer.highestOneBit(2 * problem.order - 1);
    double decay = Math.pow(CONDITION, 1.0 / problem.order);
    double weight = 1;
    for (int i = 0; i < problem.order; i++) {
      v.size = 0;
      while (v.size < problem.nonzeros) {
        double value = random.next();
        int position = (int) (powerOfTwo * random.next());
        if (position < problem.order && v.find(position) == v.size) {
          v.set(position, value);
        }
      }
      v.set(i, 0.5);
      for (int a = 0; a < v.size; a++) {
        if (rows.contains(v.positions[a])) {
          for (int b = 0; b < v.size; b++) {
            terms.add(v.positions[a], v.positions[b], weight * v.values[a] * v.values[b]);
          }
        }
      }
      weight *= decay;
    }
    for (int row = rows.start(); row < rows.end(); row++) {
      terms.add(row, row, CONDITION - problem.shift);
    }
  }

  private static final class SparseVector {
    final int[] positions;
    final double[] values;
    int size;

    SparseVector(int capacity) {
      positions = new int[capacity];
      values = new double[capacity];
    }

    /** Returns the entry that has this position, or {@code size} if none has. */
    int find(int position) {
      int entry = 0;
      while (entry < size && positions[entry] != position) {
        entry++;
      }
      return entry;
    }

    void set(int position, double value) {
      int entry = find(position);
      positions[entry] = position;
      values[entry] = value;
      size = Math.max(size, entry + 1);
    }
  }
}
