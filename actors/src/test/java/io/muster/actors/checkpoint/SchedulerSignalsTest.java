package io.muster.actors.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class SchedulerSignalsTest {
  @Test
  void sigusr2IsLeftToHotSpotUnlessItHasAnotherSignal() {
    assertThat(SchedulerSignals.catchable(Map.of())).containsExactly("TERM", "USR1");
    assertThat(SchedulerSignals.catchable(Map.of("_JAVA_SR_SIGNUM", "12"))).doesNotContain("USR2");
    assertThat(SchedulerSignals.catchable(Map.of("_JAVA_SR_SIGNUM", "40"))).contains("USR2");
  }

  @Test
  void sigusr1IsNoStopInsideAJobOfGridEngine() {
    Map<String, String> job = Map.of("SGE_ROOT", "/sge", "JOB_ID", "7");

    assertThat(SchedulerSignals.asksToStop("USR1", job)).isFalse();
    assertThat(SchedulerSignals.asksToStop("USR2", job)).isTrue();
    assertThat(SchedulerSignals.asksToStop("USR1", Map.of("SGE_ROOT", "/sge"))).isTrue();
  }
}
