package io.muster.runtime.census;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.event.Need;
import io.muster.runtime.run.Doubt;
import io.muster.runtime.run.Fates;
import io.muster.runtime.status.RankReport;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StandstillTest {
  private static final List<Integer> BOTH = List.of(0, 1);

  @Test
  void aCycleFailsOnlyBeyondDoubtAndIfTheSettingSaysSo() {
    List<Tally.Blocked> cycle = List.of(receive(0, 1), receive(1, 0));

    assertThat(doomed(standstill(Doubt.NONE, BOTH, cycle), true)).containsExactly(0L, 1L);
    assertThat(doomed(standstill(Doubt.NONE, BOTH, cycle), false)).isEmpty();
    assertThat(doomed(standstill(Doubt.OLDER_THREAD, BOTH, cycle), true)).isEmpty();
    assertThat(doomed(standstill(Doubt.PROGRAM_THREAD, BOTH, cycle), true)).isEmpty();
  }

  @Test
  void aWaitForAReturnedRankFailsFirstAndAlone() {
    List<Tally.Blocked> chain = List.of(receive(0, 1), receive(1, 2));

    assertThat(doomed(standstill(Doubt.NONE, BOTH, chain), true)).containsExactly(1L);
    assertThat(doomed(standstill(Doubt.OLDER_THREAD, BOTH, chain), false)).containsExactly(1L);
    assertThat(doomed(standstill(Doubt.PROGRAM_THREAD, BOTH, chain), true)).isEmpty();
  }

  @Test
  void aReturnedRankWhoseTaskWaitsMayYetSend() {
    List<Tally.Blocked> chain = List.of(receive(0, 2), receive(2, 1), receive(1, 3));

    assertThat(doomed(standstill(Doubt.NONE, BOTH, chain), true)).containsExactly(1L);
  }

  @Test
  void theReportOfALongRingFitsAScreen() {
    List<Integer> all = IntStream.range(0, 256).boxed().toList();
    List<Tally.Blocked> ring = all.stream().map(id -> receive(id, (id + 1) % 256)).toList();

    assertThat(standstill(Doubt.NONE, all, ring).report().lines())
        .hasSizeLessThan(10)
        .contains("cycle: rank 0 -> 1 -> 2 -> 3 -> 4 -> 5 -> 6 -> 7 -> (247 more) -> 255 -> 0");
  }

  private static List<Long> doomed(Standstill standstill, boolean failCycles) {
    return standstill.hopeless(failCycles).stream().map(Tally.WaitId::serial).toList();
  }

  private static Tally.Blocked receive(int id, int from) {
    List<Integer> peer = List.of(from);
    String call = "receive(from " + from + ")";
    return new Tally.Blocked(
        new Tally.WaitId(0, id),
        new RankReport(id, "host", "waiting", call, 2000, peer, "Ring.java:5", "", 1, 0, 0),
        new Need(call, peer, peer, true, ""));
  }

  private static Standstill standstill(
      Doubt doubt, List<Integer> active, List<Tally.Blocked> blocked) {
    long[] none = new long[0];
    Fates.Summary fates = new Fates().summary(0);
    return new Standstill(
        List.of(
            new Tally(
                none, none, 0, List.of(0), fates, active, blocked, List.of(), doubt, null, null)),
        doubt);
  }
}
