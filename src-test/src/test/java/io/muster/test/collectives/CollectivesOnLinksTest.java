package io.muster.test.collectives;

import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CollectivesOnLinksTest {
  @ParameterizedTest
  @CsvSource({"SHARED_MEMORY, 64KiB", "TCP, 1KiB", "PEKKO, 64KiB"})
  void collectivesMatchTheModelBitForBitBetweenJvms(Link link, String frameBytes) {
    try (LocalJob job =
        LocalJob.start(link, Map.of("muster.frame-bytes", frameBytes), null, 2, 3)) {
      check(new Properties(job, 5, link.ordinal()));
    }
  }

  @Test
  void collectivesNeedNoBufferBudget() {
    try (LocalJob job = LocalJob.start(Link.IN_JVM, Map.of("muster.buffer-bytes", "0"), null, 6)) {
      check(new Properties(job, 6, 7));
    }
  }

  private static void check(Properties properties) {
    properties.smallCallsMatchTheModel();
    properties.callsOnBothSidesOfEachSwitchMatchTheModel();
    properties.sumsHaveTheSameBitsWhateverTheAlgorithm();
    properties.objectCallsMatchTheModel();
    properties.nobodyLeavesABarrierBeforeAllHaveEntered();
  }
}
