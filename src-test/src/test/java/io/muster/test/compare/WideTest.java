package io.muster.test.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.bootstrap.Muster;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class WideTest {
  @Test
  void everyRowRunsOnFourRanks() {
    AtomicInteger calls = new AtomicInteger();
    Muster.builder()
        .ranks(4)
        .run(
            rank -> {
              for (WideRow row : WideRow.all()) {
                try (WideCalls each = new WideCalls(rank.world(), WideRow.parse(row.toString()))) {
                  each.call().run();
                  calls.incrementAndGet();
                }
              }
            });

    assertThat(calls).hasValue(4 * WideRow.all().size());
    assertThat(WideRow.all()).doesNotHaveDuplicates();
  }

  @Test
  void aTableHasTheGeometricMeanOfItsRowsMedianRatiosAndTheWorstFirst() {
    WideTrial trial = new WideTrial(null, null, Pattern.compile("^(barrier|fence):"));
    String output = "row barrier:double:SUM:0 %s\nrow fence:long:SUM:0 %s\n";
    trial.add("here", output.formatted(1, 16), output.formatted(2, 2));
    trial.add("here", output.formatted(1, 8), output.formatted(2, 1));
    trial.add("here", output.formatted(90, 8), output.formatted(2, 1));

    assertThat(trial.markdown(false))
        .containsSubsequence(
            "the geometric mean of 2 rows is 2, and 0.5 without windows",
            "| fence:long:SUM:0 | 8 | 1 | 8 |",
            "| barrier:double:SUM:0 | 1 | 2 | 0.5 |");
  }
}
