package io.muster.test.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code -Dseed=N} runs that seed alone. */
class CommitSimulationTest {
  @Test
  void aCheckpointThatCountsIsWholeAndOneThatWasAnnouncedIsNeverLost() {
    Long seed = Long.getLong("seed");
    if (seed != null) {
      assertThat(CommitSimulation.of(seed).story()).isNotEmpty();
    } else {
      sweep(300);
    }
  }

  @Test
  @Tag("soak")
  void tenThousandSeedsPass() {
    System.out.println(sweep(10_000));
  }

  @Test
  void aSeedReplaysTheSameEvents() {
    assertThat(CommitSimulation.of(7).story())
        .isEqualTo(CommitSimulation.of(7).story())
        .isNotEqualTo(CommitSimulation.of(8).story());
  }

  private static Map<String, Integer> sweep(int seeds) {
    Map<String, Integer> counts = new TreeMap<>();
    for (long seed = 0; seed < seeds; seed++) {
      CommitSimulation.of(seed)
          .counts()
          .forEach((event, count) -> counts.merge(event, count, Integer::sum));
    }
    assertThat(counts)
        .containsKeys(
            "committed",
            "commit failed",
            "disk full",
            "rank killed",
            "job killed",
            "power failed",
            "writes lost")
        .containsKeys("fault before create", "fault before write", "fault before sync")
        .containsKeys("fault before rename", "fault before syncFolder", "fault before delete");
    return counts;
  }
}
