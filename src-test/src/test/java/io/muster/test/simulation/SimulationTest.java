package io.muster.test.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code -Dseed=N} runs that seed alone, and prints its whole story if it fails. */
class SimulationTest {
  private static final int SEEDS = 300;
  private static final int SOAK_SEEDS = Integer.getInteger("seeds", 10_000);

  @Test
  void survivorsAgreeNothingComesTwiceAndEveryJobFinishes() {
    Long seed = Long.getLong("seed");
    if (seed != null) {
      assertThat(Simulation.of(seed).story()).isNotEmpty();
    } else {
      sweep(SEEDS);
    }
  }

  @Test
  @Tag("soak")
  @Timeout(value = 6, unit = TimeUnit.HOURS)
  void manyMoreSeedsPass() {
    System.out.println(sweep(SOAK_SEEDS));
  }

  /** In this job both founding JVMs die, and leave two newcomers that have never met. */
  @Test
  void newcomersThatOutliveAllFoundersReachOneVerdict() {
    assertThat(Simulation.of(884_930).counts())
        .containsEntry("JVM killed", 2)
        .containsEntry("run failed", 2);
  }

  @Test
  void aSeedReplaysTheSameEventsAndTheSameBytes() {
    Set<Long> digests = new HashSet<>();
    for (long seed = 0; seed < 10; seed++) {
      EventLog first = Simulation.of(seed);
      EventLog replay = Simulation.of(seed);
      assertThat(replay.story()).isEqualTo(first.story());
      assertThat(replay.digest()).isEqualTo(first.digest());
      digests.add(first.digest());
    }
    assertThat(digests).hasSize(10);
  }

  /** Also checks that the seeds reach every kind of fault, call and outcome. */
  private static Map<String, Integer> sweep(int seeds) {
    Map<String, Integer> counts = new ConcurrentSkipListMap<>();
    SortedMap<Long, AssertionError> failures = new ConcurrentSkipListMap<>();
    LongStream.range(0, seeds)
        .parallel()
        .forEach(
            seed -> {
              try {
                Simulation.of(seed).counts().forEach((e, n) -> counts.merge(e, n, Integer::sum));
              } catch (AssertionError failure) {
                failures.put(seed, failure);
              }
            });
    if (!failures.isEmpty()) {
      AssertionError first = failures.get(failures.firstKey());
      throw new AssertionError(
          first.getMessage() + "\nall that failed: " + failures.keySet(), first);
    }
    assertThat(counts)
        .containsKeys("JVM killed", "JVM closed", "rank crashed", "threw", "link reset")
        .containsKeys("returned early", "closed early", "JVM launched", "newcomer started")
        .containsKeys("job LAUNCHED", "job JOINED", "job SERVICE", "opened run", "opened call")
        .containsKeys("completed AGREE", "completed SHRINK", "completed SPAWN", "completed REPAIR")
        .containsKeys("completed EXCHANGE", "completed WILDCARD_EXCHANGE", "completed TASK")
        .containsKeys("completed BARRIER", "completed ALL_REDUCE", "completed BROADCAST")
        .containsKeys("completed GENERATIONS", "run succeeded", "run failed")
        .containsKeys("completed FARM", "farm outlived a member", "task ran again")
        .containsKeys("silent call", "world unused")
        .containsKeys("RankFailedException", "RevokedException", "DeadlockException");
    return counts;
  }
}
