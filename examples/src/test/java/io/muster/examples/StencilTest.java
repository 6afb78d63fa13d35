package io.muster.examples;

import static io.muster.examples.Stencil.COLUMNS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StencilTest {
  private static final int CELLS = 6 * COLUMNS;
  private static final int STEPS = 25;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 6})
  void anyNumberOfRanksEndsWithTheBitsOfASequentialModel(int ranks) {
    double[] grid = new double[CELLS];
    Arrays.setAll(grid, Stencil::initialValue);
    double[] before = grid;
    for (int step = 0; step < STEPS; step++) {
      before = grid;
      grid = smoothed(grid);
    }
    long checksum = 0;
    double residual = 0;
    for (int i = 0; i < CELLS; i++) {
      checksum += (2L * i + 1) * Double.doubleToLongBits(grid[i]);
      residual += Math.pow(grid[i] - before[i], 2);
    }

    List<String> lines = OneJvm.run(ranks, out -> new Stencil(STEPS, CELLS / COLUMNS / ranks, out));

    assertThat(lines).hasSize(3).endsWith("checksum %016x".formatted(checksum));
    assertThat(Double.parseDouble(lines.get(1).substring("residual ".length())))
        .isCloseTo(residual, withinPercentage(1e-4));
  }

  private static double[] smoothed(double[] grid) {
    double[] next = new double[CELLS];
    for (int i = 0; i < CELLS; i++) {
      double left = i % COLUMNS == 0 ? 0 : grid[i - 1];
      double right = (i + 1) % COLUMNS == 0 ? 0 : grid[i + 1];
      double above = grid[(i + CELLS - COLUMNS) % CELLS];
      double below = grid[(i + COLUMNS) % CELLS];
      next[i] = 0.2 * (grid[i] + left + right + above + below);
    }
    return next;
  }
}
