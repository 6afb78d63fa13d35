package io.muster.examples.nas;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.examples.OneJvm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NasTest {
  @ParameterizedTest
  @CsvSource({"S,1", "S,3", "S,4", "W,1", "W,3", "W,4"})
  void cgVerifies(Cg.Problem problem, int ranks) {
    assertThat(OneJvm.run(ranks, out -> new Cg(problem, out))).endsWith("VERIFIED");
  }

  @ParameterizedTest
  @CsvSource({"S,1", "S,3", "S,4", "W,1", "W,3", "W,4"})
  void epVerifies(Ep.Problem problem, int ranks) {
    assertThat(OneJvm.run(ranks, out -> new Ep(problem, out))).endsWith("VERIFIED");
  }

  @ParameterizedTest
  @CsvSource({"S,1", "S,3", "S,4", "W,1", "W,3", "W,4"})
  void isVerifies(Is.Problem problem, int ranks) {
    assertThat(OneJvm.run(ranks, out -> new Is(problem, 1, out))).endsWith("VERIFIED");
  }

  @Test
  void eachRepeatOfIsStartsFromTheSameKeys() {
    assertThat(OneJvm.run(3, out -> new Is(Is.Problem.S, 3, out)))
        .endsWith("150 of 150 probes match; keys in order: true", "VERIFIED");
  }

  @Test
  void skippingDrawsEqualsMakingThem() {
    NasRandom drawn = new NasRandom(314_159_265L, 0);
    for (int skipped = 0; skipped < 1000; skipped++) {
      assertThat(new NasRandom(314_159_265L, skipped).next()).isEqualTo(drawn.next());
    }
  }
}
