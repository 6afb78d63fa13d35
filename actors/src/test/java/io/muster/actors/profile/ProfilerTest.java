package io.muster.actors.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.muster.actors.profile.RankProfile.Tally;
import io.muster.actors.profile.Timeline.Row;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class ProfilerTest {
  @Test
  void aTimelineKeepsItsSizeAndItsSumHoweverLongTheJob() {
    Timeline timeline = new Timeline(-5_000);
    long hour = 3_600_000_000_000L;
    timeline.add(Row.WAITING, 0, 3_000_000, 2);
    timeline.add(Row.WAITING, hour, 50 * hour, 1);

    long[] bins = timeline.copyOf(Row.WAITING);
    assertThat(bins).hasSize(Timeline.BINS);
    assertThat(Arrays.stream(bins).sum()).isEqualTo(49 * hour + 6_000_000);
    assertThat(bins[0]).isEqualTo(6_000_000);
  }

  @Test
  void fewOfManyQuickCallsAreLookedAtYetTheirSumsComeOutRight() {
    CallSampler sampler = new CallSampler(1);
    double[] counts = new double[2];
    int looks = 0;
    long now = 0;
    for (int call = 0; call < 20_000_000; call++) {
      // The second line's calls follow the first's at once.
      now += call % 2 == 0 ? 9_000 : 200;
      double weight = sampler.weigh(100, now);
      counts[call % 2] += weight;
      looks += weight > 0 ? 1 : 0;
    }

    assertThat(counts[0]).isCloseTo(10_000_000, withinPercentage(5));
    assertThat(counts[1]).isCloseTo(10_000_000, withinPercentage(5));
    assertThat(looks).isLessThan(12_000);
    assertThat(sampler.weigh(CallSampler.NANOS_PER_LOOK, now + 1)).isEqualTo(1);
  }

  @Test
  void spansPastTheLimitAreSummedInOneEntry() {
    Profiler profiler = new Profiler();
    for (int name = 0; name < 1000; name++) {
      profiler.onStretch(3, "step " + name, System.nanoTime());
    }

    RankProfile rank = profiler.snapshot().get(0);
    assertThat(rank.spans()).hasSize(RankRecord.MAX_NAMES + 1);
    assertThat(rank.spans().stream().mapToLong(Tally::count).sum()).isEqualTo(1000);
  }
}
