package io.muster.examples.cholesky;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.examples.OneJvm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CholeskyTest {
  @ParameterizedTest
  @CsvSource({"1,4,16", "3,8,24", "4,1,1"})
  void theFactorsReproduceTheMatrix(int ranks, int tiles, int side) {
    assertThat(OneJvm.run(ranks, out -> new Cholesky(tiles, side, out))).endsWith("VERIFIED");
  }

  @Test
  void aTileHasItsKnownFactorAndAWrongFactorLeavesAResidual() {
    Tile a = new Tile(2, new double[] {4, 2, 2, 10});

    assertThat(a.factor().cells()).containsExactly(2, 0, 1, 3);
    assertThat(a.minusProduct(a.factor(), a.factor()).largestMagnitude()).isZero();
    assertThat(a.minusProduct(a, a).largestMagnitude()).isEqualTo(94);
  }
}
