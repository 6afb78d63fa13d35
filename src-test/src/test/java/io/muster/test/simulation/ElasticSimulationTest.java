package io.muster.test.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ElasticSimulationTest {
  @Test
  void joinsThatRaceDeathsPartitionsAndEachOtherLeaveOneLiveJobWithEveryReplicaInIt() {
    sweep(200);
  }

  @Test
  @Tag("soak")
  void tenThousandSeedsPass() {
    System.out.println(sweep(10_000));
  }

  private static Map<String, Integer> sweep(int seeds) {
    Map<String, Integer> counts = new TreeMap<>();
    for (long seed = 0; seed < seeds; seed++) {
      ElasticSimulation.of(seed)
          .counts()
          .forEach((event, count) -> counts.merge(event, count, Integer::sum));
    }
    assertThat(counts)
        .containsKeys(
            "founded",
            "killed",
            "left",
            "partition",
            "excluded",
            "cut off",
            "answer Welcome",
            "answer Redirect",
            "answer Later");
    return counts;
  }
}
