package io.muster.runtime.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatusTableTest {
  @Test
  void theRanksOfALargeJobFitAScreen() {
    List<RankReport> reports = new ArrayList<>();
    for (int id = 0; id < 256; id++) {
      int next = (id + 1) % 256;
      reports.add(
          id == 77
              ? report(id, "running", "", List.of(), "Heat.java:12")
              : id % 2 == 0
                  ? report(id, "waiting", "barrier()", List.of(77), "Heat.java:40")
                  : report(
                      id, "waiting", "receive(from " + next + ")", List.of(next), "Heat.java:31"));
    }

    String table = StatusTable.render(reports, List.of("JVM 9 does not answer"));

    assertThat(table.lines()).hasSize(7).allMatch(line -> line.length() <= 2 * 120);
    assertThat(table)
        .contains("ranks 0, 2, 4, 6, 8, 10 and 122 more on node0, node1,")
        .contains("in barrier(), for rank 77\n    at Heat.java:40")
        .contains("in calls like receive(from 2)")
        .contains("rank 77 on node4: running\n    at Heat.java:12")
        .endsWith("JVM 9 does not answer\n");
  }

  @Test
  void aFewRanksAtOneLineEachShowTheirOwnCall() {
    List<RankReport> reports =
        List.of(
            report(1, "waiting", "receive(from 0)", List.of(0), "Ring.java:5"),
            report(0, "waiting", "receive(from 1)", List.of(1), "Ring.java:5"));

    assertThat(StatusTable.render(reports, List.of()))
        .isEqualTo(
            """
            rank 0 on node0: waiting 2.5 s in receive(from 1), for rank 1
                at Ring.java:5
            rank 1 on node0: waiting 2.5 s in receive(from 0), for rank 0
                at Ring.java:5
            """);
  }

  @Test
  void neighbouringRanksAreWrittenAsRanges() {
    assertThat(StatusTable.ranks(List.of())).isEqualTo("no ranks");
    assertThat(StatusTable.ranks(List.of(3, 3))).isEqualTo("rank 3");
    assertThat(StatusTable.ranks(List.of(9, 0, 2, 1))).isEqualTo("ranks 0-2, 9");
    assertThat(StatusTable.ranks(IntStream.range(0, 256).boxed().toList()))
        .isEqualTo("ranks 0-255");
  }

  private static RankReport report(
      int id, String state, String call, List<Integer> waitsFor, String line) {
    return new RankReport(id, "node" + id / 16, state, call, 2500, waitsFor, line, "", 0, 0, 0);
  }
}
