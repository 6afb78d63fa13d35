package io.muster.runtime.resilient;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LoopProgressTest {
  private static final long SECOND = 1_000_000_000;

  @Test
  void aResumedLoopsRateCountsOnlyItsOwnStepsAndItIsListedUntilItEnds() {
    try (LoopProgress progress = LoopProgress.open(3, 1, "solve", 500, () -> 100, 100, SECOND)) {
      progress.onStep(120);
      progress.onSaved(3 * SECOND);
      progress.onStep(140);

      assertThat(LoopProgress.running(5 * SECOND))
          .containsExactly(
              new LoopProgress.Report(3, 1, "solve", 140, 500, 40, 4000, 120, 2000, 100))
          .allMatch(report -> report.stepsPerSecond() == 10);
    }

    assertThat(LoopProgress.running(0)).isEmpty();
  }
}
