package io.muster.bootstrap.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeartbeatTest {
  private final Heartbeat heartbeat = new Heartbeat();

  private List<Heartbeat.Step> ticks(int count) {
    return Stream.generate(() -> heartbeat.tick(100, 1000)).limit(count).toList();
  }

  @Test
  void aJvmIsKilledOnceItsPingHasGoneUnansweredForTheWholeTimeout() {
    assertThat(ticks(10)).startsWith(Heartbeat.Step.PING).doesNotContain(Heartbeat.Step.KILL);
    assertThat(heartbeat.isLate()).isTrue();
    assertThat(ticks(1)).containsExactly(Heartbeat.Step.KILL);
  }

  @Test
  void anAnswerForgivesAPause() {
    ticks(10);
    heartbeat.answered();

    assertThat(heartbeat.isLate()).isFalse();
    assertThat(ticks(10)).doesNotContain(Heartbeat.Step.KILL);
  }
}
