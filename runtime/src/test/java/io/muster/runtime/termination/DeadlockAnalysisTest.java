package io.muster.runtime.termination;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.event.WaitReason;
import io.muster.runtime.status.RankReport;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeadlockAnalysisTest {
  private static final List<Integer> BOTH = List.of(0, 1);

  @Test
  void aCycleFailsOnlyBeyondDoubtAndIfTheSettingSaysSo() {
    List<JvmState.Blocked> cycle = List.of(receive(0, 1), receive(1, 0));

    assertThat(doomed(standstill(OtherThreads.NONE, BOTH, cycle), true)).containsExactly(0L, 1L);
    assertThat(doomed(standstill(OtherThreads.NONE, BOTH, cycle), false)).isEmpty();
    assertThat(doomed(standstill(OtherThreads.OLDER_THREAD, BOTH, cycle), true)).isEmpty();
    assertThat(doomed(standstill(OtherThreads.PROGRAM_THREAD, BOTH, cycle), true)).isEmpty();
  }

  @Test
  void aWaitForAReturnedRankFailsFirstAndAlone() {
    List<JvmState.Blocked> chain = List.of(receive(0, 1), receive(1, 2));

    assertThat(doomed(standstill(OtherThreads.NONE, BOTH, chain), true)).containsExactly(1L);
    assertThat(doomed(standstill(OtherThreads.OLDER_THREAD, BOTH, chain), false))
        .containsExactly(1L);
    assertThat(doomed(standstill(OtherThreads.PROGRAM_THREAD, BOTH, chain), true)).isEmpty();
  }

  @Test
  void aReturnedRankWhoseTaskWaitsMayYetSend() {
    List<JvmState.Blocked> chain = List.of(receive(0, 2), receive(2, 1), receive(1, 3));

    assertThat(doomed(standstill(OtherThreads.NONE, BOTH, chain), true)).containsExactly(1L);
  }

  @Test
  void theReportOfALongRingFitsAScreen() {
    List<Integer> all = IntStream.range(0, 256).boxed().toList();
    List<JvmState.Blocked> ring = all.stream().map(id -> receive(id, (id + 1) % 256)).toList();

    assertThat(standstill(OtherThreads.NONE, all, ring).report().lines())
        .hasSizeLessThan(10)
        .contains("cycle: rank 0 -> 1 -> 2 -> 3 -> 4 -> 5 -> 6 -> 7 -> (247 more) -> 255 -> 0");
  }

  private static List<Long> doomed(DeadlockAnalysis standstill, boolean failCycles) {
    return standstill.deadlocked(failCycles).stream().map(JvmState.WaitId::serial).toList();
  }

  private static JvmState.Blocked receive(int id, int from) {
    List<Integer> peer = List.of(from);
    String call = "receive(from " + from + ")";
    return new JvmState.Blocked(
        new JvmState.WaitId(0, id),
        new RankReport(id, "host", "waiting", call, 2000, peer, "Ring.java:5", "", 1, 0, 0),
        new WaitReason(call, peer, peer, true, ""));
  }

  private static DeadlockAnalysis standstill(
      OtherThreads otherThreads, List<Integer> active, List<JvmState.Blocked> blocked) {
    RankOutcomes.Summary outcomes = new RankOutcomes().summary(0);
    return new DeadlockAnalysis(
        List.of(
            new JvmState(
                List.of(),
                0,
                List.of(0),
                outcomes,
                active,
                blocked,
                List.of(),
                otherThreads,
                null,
                null)),
        otherThreads);
  }
}
