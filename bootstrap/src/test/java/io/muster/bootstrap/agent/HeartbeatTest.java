package io.muster.bootstrap.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeartbeatTest {
  private final Heartbeat heartbeat = new Heartbeat();

  private long cpuMillis = 5000;

  private List<Heartbeat.Action> ticks(int count) {
    return ticks(count, 0, false);
  }

  private List<Heartbeat.Action> ticks(int count, long cpuMillisEach, boolean debugged) {
    return Stream.generate(
            () -> {
              cpuMillis += cpuMillisEach;
              return heartbeat.tick(100, 1000, () -> new Activity(cpuMillis, debugged));
            })
        .limit(count)
        .toList();
  }

  @Test
  void aJvmIsKilledOnceItsPingHasGoneUnansweredForTheWholeTimeout() {
    assertThat(ticks(10))
        .startsWith(Heartbeat.Action.PING)
        .doesNotContain(Heartbeat.Action.KILL_IDLE);
    assertThat(heartbeat.isLate()).isTrue();
    assertThat(ticks(1)).containsExactly(Heartbeat.Action.KILL_IDLE);
  }

  @Test
  void anAnswerForgivesAPause() {
    ticks(10);
    heartbeat.answered();

    assertThat(heartbeat.isLate()).isFalse();
    assertThat(ticks(10)).doesNotContain(Heartbeat.Action.KILL_IDLE);
  }

  @Test
  void aJvmThatUsesTheProcessorIsGivenFortyTimeouts() {
    assertThat(ticks(10, 5, false)).containsOnly(Heartbeat.Action.PING, Heartbeat.Action.WAIT);
    assertThat(ticks(390, 5, false)).containsOnly(Heartbeat.Action.WAIT_FOR_WORK);
    assertThat(ticks(1, 5, false)).containsExactly(Heartbeat.Action.KILL_BUSY);
  }

  @Test
  void aJvmThatStopsWorkingIsKilledOneTimeoutLater() {
    ticks(30, 100, false);

    assertThat(ticks(9)).containsOnly(Heartbeat.Action.WAIT_FOR_WORK);
    assertThat(ticks(1)).containsExactly(Heartbeat.Action.KILL_IDLE);
  }

  @Test
  void theTimersOfAnIdleJvmAreNoWork() {
    assertThat(ticks(11, 1, false)).endsWith(Heartbeat.Action.KILL_IDLE);
  }

  @Test
  void timeUnderADebuggerDoesNotCount() {
    ticks(1);

    assertThat(ticks(1000, 0, true)).containsOnly(Heartbeat.Action.WAIT_FOR_DEBUGGER);
    assertThat(ticks(9)).containsOnly(Heartbeat.Action.WAIT);
    assertThat(ticks(1)).containsExactly(Heartbeat.Action.KILL_IDLE);
  }
}
