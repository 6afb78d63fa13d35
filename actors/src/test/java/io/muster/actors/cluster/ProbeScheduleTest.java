package io.muster.actors.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProbeScheduleTest {
  private final ProbeSchedule schedule = new ProbeSchedule(50, 1000);

  @Test
  void aMemberIsSilentOnceItsProbesHaveFailedForTheTimeoutAndNotBefore() {
    schedule.add(1);
    schedule.add(2);
    for (int tick = 0; tick < 10; tick++) {
      assertThat(schedule.silent(100)).isEmpty();
      schedule.tick(100).forEach(peer -> schedule.onProbeEnded(peer, peer == 1));
    }

    assertThat(schedule.silent(100)).containsExactly(2);
  }

  @Test
  void aProbeThatHangsIsNotRepeatedAndItsLateAnswerCounts() {
    schedule.add(1);
    assertThat(schedule.tick(100)).containsExactly(1);
    assertThat(schedule.tick(800)).isEmpty();
    schedule.onProbeEnded(1, true);
    schedule.tick(800);

    assertThat(schedule.silent(100)).isEmpty();
  }

  @Test
  void aMemberThatTheClusterWatchesIsLeftToIt() {
    schedule.add(1);
    schedule.tick(0);
    schedule.remove(1);

    assertThat(schedule.tick(5000)).isEmpty();
    assertThat(schedule.silent(100)).isEmpty();
  }

  @Test
  void inALargeJobAMemberProbesTheLowestAndItsNextFew() {
    IntStream.range(0, 1000).filter(peer -> peer != 50).forEach(schedule::add);

    assertThat(schedule.tick(0))
        .hasSize(ProbeSchedule.FAN_OUT + 1)
        .contains(0, 51, 50 + ProbeSchedule.FAN_OUT);
  }
}
