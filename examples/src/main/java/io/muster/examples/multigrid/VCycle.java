package io.muster.examples.multigrid;

import java.util.Arrays;
import java.util.List;

/**
 * One V-cycle for the Poisson equation. Each value is a sum in a fixed order of values that no
 * other point changes in the same pass, so its bits do not depend on how the cube is cut.
 */
final class VCycle {
  private static final int SWEEPS = 2;

  private VCycle() {}

  /** Improves the first level's solution. Its ghost cells are up to date before and after. */
  static void run(List<Level> levels) {
    Level fine = levels.get(0);
    smooth(fine);
    if (levels.size() > 1) {
      Level coarse = levels.get(1);
      computeResidual(fine);
      restrict(fine, coarse);
      run(levels.subList(1, levels.size()));
      correct(fine, coarse);
      smooth(fine);
    }
  }

  /** Gauss-Seidel, on the even points and then on the odd ones. */
  private static void smooth(Level level) {
    double hSquared = 1.0 / level.intervals / level.intervals;
    for (int pass = 0; pass < 2 * SWEEPS; pass++) {
      int parity = pass % 2;
      level.forEach(
          (x, y, z, at) -> {
            if ((x + y + z) % 2 == parity) {
              level.u[at] = (neighbours(level, at) + hSquared * level.f[at]) / 6;
            }
          });
      level.haloOfU.run();
    }
  }

  static void computeResidual(Level level) {
    double scale = (double) level.intervals * level.intervals;
    level.forEach(
        (x, y, z, at) ->
            level.r[at] = level.f[at] - scale * (6 * level.u[at] - neighbours(level, at)));
  }

  private static double neighbours(Level level, int at) {
    double[] u = level.u;
    return u[at - level.dx]
        + u[at + level.dx]
        + u[at - level.dy]
        + u[at + level.dy]
        + u[at - 1]
        + u[at + 1];
  }

  /** A weighted mean of 27 fine points, which reaches into the edges and corners of the halo. */
  private static void restrict(Level fine, Level coarse) {
    fine.haloOfR.run();
    Arrays.fill(coarse.u, 0);
    coarse.forEach(
        (x, y, z, at) -> {
          double sum = 0;
          for (int i = -1; i <= 1; i++) {
            for (int j = -1; j <= 1; j++) {
              int middle = fine.at(2 * x + i, 2 * y + j, 2 * z);
              double row = fine.r[middle - 1] + 2 * fine.r[middle] + fine.r[middle + 1];
              sum += (2 - i * i) * (2 - j * j) * row;
            }
          }
          coarse.f[at] = sum / 64;
        });
  }

  /** Adds the mean of the coarse points around each fine one, some of which may be one point. */
  private static void correct(Level fine, Level coarse) {
    fine.forEach(
        (x, y, z, at) -> {
          double sum = 0;
          for (int i = 0; i <= 1; i++) {
            for (int j = 0; j <= 1; j++) {
              int below = coarse.at((x + i) / 2, (y + j) / 2, z / 2);
              sum += coarse.u[below] + coarse.u[below + z % 2];
            }
          }
          fine.u[at] += sum / 8;
        });
    fine.haloOfU.run();
  }
}
