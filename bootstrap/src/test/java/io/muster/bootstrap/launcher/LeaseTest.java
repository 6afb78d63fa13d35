package io.muster.bootstrap.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.control.FromAgent;
import org.junit.jupiter.api.Test;

class LeaseTest {
  private final Lease lease = new Lease();

  private int ticksUntilOver(long tickMillis) {
    int ticks = 1;
    while (!lease.tick(tickMillis)) {
      ticks++;
    }
    return ticks;
  }

  @Test
  void aLeaseIsOverOnlyOnceMoreWholeTicksThanItHoldsHavePassed() {
    assertThat(lease.ping(0, 1000).leaseMillis()).isEqualTo(1000);

    assertThat((ticksUntilOver(100) - 1) * 100).isGreaterThan(1000);
  }

  @Test
  void aShorterLeaseDoesNotCutShortOneThatWasGiven() {
    lease.ping(0, 5000);
    lease.answered(new FromAgent.Pong(0, 0), 0);
    lease.ping(0, 1000);

    assertThat(ticksUntilOver(100)).isGreaterThan(50);
  }

  @Test
  void anAnswerDoesNotRenewARevokedLease() {
    lease.ping(0, 1000);
    lease.revoke();
    lease.answered(new FromAgent.Pong(0, 0), 0);

    assertThat(lease.isAwaited()).isTrue();
  }

  @Test
  void theClockIsReadFromTheShortestRoundTrip() {
    lease.answered(new FromAgent.Pong(0, 1_000_900), 1000);
    lease.answered(new FromAgent.Pong(2000, 1_002_010), 2020);
    lease.answered(new FromAgent.Pong(3000, 1_003_001), 3500);

    assertThat(lease.aheadNanos()).isEqualTo(1_000_000);
  }

  @Test
  void aLeaseThatIsShorterThanATickStillGetsAWholeOne() {
    lease.ping(0, 50);
    assertThat(lease.tick(100)).isFalse();
    assertThat(lease.tick(100)).isTrue();
  }

  @Test
  void aShortTickAfterALongOneCountsOnlyItself() {
    lease.ping(0, 1000);
    assertThat(lease.tick(1500)).as("began before the ping").isFalse();
    assertThat(ticksUntilOver(100)).isEqualTo(11);
  }
}
