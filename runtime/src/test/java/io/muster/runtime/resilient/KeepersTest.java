package io.muster.runtime.resilient;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.resilient.Keepers.Site;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeepersTest {
  @Test
  void aCopyIsKeptAsFarAwayAsTheJobAllows() {
    Random random = new Random(1);
    for (int trial = 0; trial < 500; trial++) {
      int jvms = 1 + random.nextInt(5);
      int hosts = 1 + random.nextInt(3);
      List<Site> sites =
          IntStream.generate(() -> random.nextInt(jvms))
              .limit(2 + random.nextInt(9))
              .mapToObj(jvm -> new Site("host" + jvm % hosts, jvm))
              .toList();
      int[] keepers = Keepers.choose(sites);
      for (int rank = 0; rank < sites.size(); rank++) {
        Site own = sites.get(rank);
        Site keeper = sites.get(keepers[rank]);
        assertThat(keepers[rank]).isNotEqualTo(rank);
        if (sites.stream().anyMatch(site -> site.jvm() != own.jvm())) {
          assertThat(keeper.jvm()).as("%s", sites).isNotEqualTo(own.jvm());
        }
        if (sites.stream().anyMatch(site -> !site.host().equals(own.host()))) {
          assertThat(keeper.host()).as("%s", sites).isNotEqualTo(own.host());
        }
      }
    }
  }
}
