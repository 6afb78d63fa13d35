package io.muster.test.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ScoreboardTest {
  private final Scoreboard board = new Scoreboard();

  @Test
  void aTargetIsJudgedByTheMedianOfItsRatiosAndNotTheRatioOfItsMedians() {
    Target target = Target.ratio("trip", "us", "rival", 1);
    board.add(target, 2, 1);
    board.add(target, 3, 9);
    board.add(target, 8, 4);

    assertThat(board.markdown())
        .endsWith("| trip | 3 us | rival | 4 us | 2 (0.333 to 2) | 1 | missed |\n");
  }

  @Test
  void anAbsoluteTargetHasNoOtherSide() {
    board.add(Target.absolute("garbage", "B", 1), 0.25);

    assertThat(board.markdown()).endsWith("| garbage | 0.25 B |  |  |  | 1 B | met |\n");
  }

  @Test
  void aFigureWithoutATargetGetsNoVerdict() {
    board.add(Target.ratio("sort", "s", "rival", Target.NONE), 3, 2);
    board.add(Target.ratio("sort", "s", "rival", Target.NONE), 5, 2);

    assertThat(board.markdown()).endsWith("| sort | 4 s | rival | 2 s | 2 (1.5 to 2.5) |  |  |\n");
  }

  @Test
  void thePlotShowsEachRatioAtItsMedianAndLeavesOutOtherFigures() {
    board.add(Target.absolute("garbage", "B", 1), 0.25);
    for (double ours : new double[] {1, 2, 4}) {
      board.add(Target.ratio("sort", "s", "rival", 1), ours, 1);
    }

    assertThat(board.svg())
        .contains(">sort<", "<line x1=\"260.0\" y1=\"60.0\" x2=\"680.0\"", "<circle cx=\"470.0\"")
        .doesNotContain("garbage");
  }

  @Test
  void figuresAreFoundByCaseAmongOtherOutput() {
    Figures figures =
        new Figures("warning\nbenchmark,bytes,median_us\ntrip,80,7\ntrip,8,1.5\nbarrier,0,2\n");

    assertThat(figures.medianMicros("trip:8")).isEqualTo(1.5);
    assertThat(figures.medianMicros("barrier")).isEqualTo(2);
    assertThatThrownBy(() -> figures.medianMicros("task")).hasMessageContaining("warning");
  }
}
