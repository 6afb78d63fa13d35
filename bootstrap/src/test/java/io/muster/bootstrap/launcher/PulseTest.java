package io.muster.bootstrap.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.control.FromJvm;
import org.junit.jupiter.api.Test;

class PulseTest {
  private final Pulse pulse = new Pulse();

  private int ticksUntilOver(long tickMillis) {
    int ticks = 1;
    while (!pulse.missed(tickMillis)) {
      ticks++;
    }
    return ticks;
  }

  @Test
  void aLeaseIsOverOnlyOnceMoreWholeTicksThanItHoldsHavePassed() {
    assertThat(pulse.ping(0, 1000, true).leaseMillis()).isEqualTo(1000);

    assertThat((ticksUntilOver(100) - 1) * 100).isGreaterThan(1000);
  }

  @Test
  void aShorterLeaseCountsOnlyOnceTheJvmHasAnsweredIt() {
    pulse.ping(0, 5000, true);
    pulse.answered(new FromJvm.Pong(0, 0), 0);
    pulse.ping(0, 1000, true);

    assertThat(ticksUntilOver(100)).isGreaterThan(50);
  }

  @Test
  void anAnswerDoesNotRenewARevokedLease() {
    pulse.ping(0, 1000, true);
    pulse.revoke();
    pulse.answered(new FromJvm.Pong(0, 0), 0);

    assertThat(pulse.isAwaited()).isTrue();
  }

  @Test
  void theClockIsReadFromTheShortestRoundTrip() {
    pulse.answered(new FromJvm.Pong(0, 1_000_900), 1000);
    pulse.answered(new FromJvm.Pong(2000, 1_002_010), 2020);
    pulse.answered(new FromJvm.Pong(3000, 1_003_001), 3500);

    assertThat(pulse.aheadNanos()).isEqualTo(1_000_000);
  }
}
