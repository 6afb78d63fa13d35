package io.muster.test.collectives;

import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every collective against a sequential model, on 1 to 17 ranks. */
class CollectiveModelTest {
  private static final int MAX_RANKS = 17;

  private static LocalJob job;

  @BeforeAll
  static void start() {
    job = LocalJob.start(Link.IN_JVM, MAX_RANKS);
  }

  @AfterAll
  static void stop() {
    job.close();
  }

  static IntStream rankCounts() {
    return IntStream.rangeClosed(1, MAX_RANKS);
  }

  @ParameterizedTest
  @MethodSource("rankCounts")
  void everyTypeLayoutAndOpMatchesTheModelWithManyCallsInFlight(int ranks) {
    new Properties(job, ranks, 1).smallCallsMatchTheModel();
  }

  @ParameterizedTest
  @MethodSource("rankCounts")
  void lengthsOnBothSidesOfEachAlgorithmSwitchMatchTheModel(int ranks) {
    new Properties(job, ranks, 2).callsOnBothSidesOfEachSwitchMatchTheModel();
  }

  @ParameterizedTest
  @MethodSource("rankCounts")
  void floatingPointSumsHaveTheSameBitsOnEveryRankWhateverTheAlgorithm(int ranks) {
    new Properties(job, ranks, 3).sumsHaveTheSameBitsWhateverTheAlgorithm();
  }

  @ParameterizedTest
  @MethodSource("rankCounts")
  void objectCollectivesMatchTheModel(int ranks) {
    new Properties(job, ranks, 4).objectCallsMatchTheModel();
  }

  @ParameterizedTest
  @MethodSource("rankCounts")
  void nobodyLeavesABarrierBeforeAllHaveEntered(int ranks) {
    new Properties(job, ranks, 5).nobodyLeavesABarrierBeforeAllHaveEntered();
  }

  @Tag("soak")
  @ParameterizedTest
  @MethodSource("rankCounts")
  void moreSeedsMatchTheModel(int ranks) {
    for (int seed = 10; seed < 15; seed++) {
      Properties properties = new Properties(job, ranks, seed);
      properties.smallCallsMatchTheModel();
      properties.callsOnBothSidesOfEachSwitchMatchTheModel();
    }
  }
}
