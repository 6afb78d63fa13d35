package io.muster.bootstrap.status;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.muster.runtime.status.TraceEvent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TraceFileTest {
  @TempDir Path folder;

  private List<? extends Config> events() {
    return ConfigFactory.parseFile(folder.resolve("t.json").toFile()).getConfigList("traceEvents");
  }

  private static TraceEvent span(int rank, String name, long startNanos) {
    return new TraceEvent(TraceEvent.Kind.SPAN, rank, 1, name, startNanos, 1_005, 0);
  }

  @Test
  void theFileIsWholeAfterEveryBatchAndNamesStayText() throws IOException {
    String name = "\"}]\\ \n\0 é \uD83D\uDE00";
    try (TraceFile trace = TraceFile.create(folder.resolve("t.json"))) {
      assertThat(events()).isEmpty();
      for (int batches = 1; batches <= 3; batches++) {
        trace.add(List.of(span(0, name, System.nanoTime())), "host", 0);

        assertThat(events())
            .filteredOn(event -> event.getString("name").equals(name))
            .hasSize(batches)
            .allMatch(event -> event.getDouble("dur") == 1.005);
      }
    }
  }

  @Test
  void eventsAtOneMomentLineUpWhateverTheirHostsClocksSay() throws IOException {
    try (TraceFile trace = TraceFile.create(folder.resolve("t.json"))) {
      long now = System.nanoTime();
      trace.add(List.of(span(0, "span", now)), "here", 0);
      trace.add(List.of(span(1, "span", now + 7_000_000_000L)), "there", 7_000_000_000L);
    }

    assertThat(
            events().stream().filter(e -> e.hasPath("ts")).map(e -> e.getDouble("ts")).distinct())
        .hasSize(1);
  }
}
