package io.muster.actors.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class ClockReadingsTest {
  @Test
  void aParameterIsNoReadingEvenIfAClockHasJustShownIt() {
    double seconds = Math.floor(System.nanoTime() / 1e9 - 0.5) + 0.5;

    // On a host that has been up for longer, no short number is near the clock.
    assertThat(seconds < 1e5 && ClockReadings.couldBe(seconds)).isFalse();
    assertThat(ClockReadings.couldBe(System.nanoTime())).isTrue();
    assertThat(ClockReadings.couldBe(System.nanoTime() / 1e9)).isTrue();
    assertThat(ClockReadings.couldBe(Instant.now())).isTrue();
  }
}
