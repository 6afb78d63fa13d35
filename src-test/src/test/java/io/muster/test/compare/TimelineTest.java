package io.muster.test.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TimelineTest {
  @Test
  void countsBecomeMeanTimesAndAStallLastsItsWholeTenth() {
    assertThat(Timeline.parse("warning\ntrips 0 50 200000\n").micros())
        .containsExactly(100_000.0, 2000.0, 0.5);
  }

  @Test
  void oneSecondInIsTheEleventhTenthAndTheFinalValueIgnoresOneSlowTenth() {
    Timeline timeline =
        Timeline.parse(
            "trips" + " 1".repeat(10) + " 1000" + " 1".repeat(9) + " 50000".repeat(9) + " 1");

    assertThat(timeline.microsAtOneSecond()).isEqualTo(100);
    assertThat(timeline.finalMicros()).isEqualTo(2);
  }

  @Test
  void theReportGivesEachTenthsMedianOverTheRuns() {
    Timeline muster =
        Timeline.median(
            List.of(
                Timeline.parse("trips 10 400"),
                Timeline.parse("trips 20 100"),
                Timeline.parse("trips 50 200")));
    TimelineReport report = new TimelineReport(muster, Timeline.parse("trips 100000 200000"));

    assertThat(report.markdown())
        .endsWith("| 0.0 s | 5000 us | 1 us |\n| 0.1 s | 500 us | 0.5 us |\n");
    assertThat(report.svg()).contains(">0.1 µs<", ">10000 µs<").doesNotContain("NaN", "Infinity");
  }
}
