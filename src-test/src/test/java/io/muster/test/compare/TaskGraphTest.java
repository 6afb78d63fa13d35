package io.muster.test.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.Muster;
import io.muster.test.compare.TaskGraph.Pattern;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class TaskGraphTest {
  private static final int STEPS = 9;

  @Test
  void everyGraphGivesWhatALoopGives() {
    Muster.builder()
        .ranks(3)
        .run(
            rank -> {
              for (Pattern pattern : Pattern.values()) {
                TaskGraph graph = new TaskGraph(rank.world(), pattern + ":1:8192:" + STEPS, 10);
                graph.time();
                assertThat(graph.checksum()).isEqualTo(loop(pattern, 3 * pattern.columnsPerRank));
              }
            });
  }

  private static long loop(Pattern pattern, int width) {
    long[] row = new long[width];
    for (int step = 0; step < STEPS; step++) {
      long[] before = row.clone();
      for (int column = 0; column < width; column++) {
        row[column] = column + 1L;
        for (int input : pattern.inputs(step, column, width)) {
          row[column] = Long.rotateLeft(33 * row[column], 7) + before[input];
        }
      }
    }
    return Arrays.stream(row).sum();
  }

  @Test
  void theShortestTaskAtHalfTheEfficiencyIsAsLongAsItsOverhead() {
    for (double overhead : new double[] {0.25, 6, 100}) {
      assertThat(TaskTrials.shortestTask(length -> length + overhead)).isEqualTo(overhead);
    }
  }
}
