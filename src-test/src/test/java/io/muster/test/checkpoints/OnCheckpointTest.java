package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Program;
import io.muster.Rank;
import io.muster.Resilient;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A time series that is kept in the state, and written and cleared at each checkpoint. */
class OnCheckpointTest extends Jobs {
  private static final List<Long> SERIES = LongStream.range(0, 23).boxed().toList();

  private final Queue<Long> written = new ConcurrentLinkedQueue<>();
  private final Set<String> mishaps = ConcurrentHashMap.newKeySet();

  private record State(List<Long> rows, long[] ballast) {}

  private void suffer(Rank rank, String where) {
    if (mishaps.remove("rank " + rank.id() + " dies " + where)) {
      rank.crash();
    } else if (mishaps.contains("the job fails " + where)) {
      throw new IllegalStateException("cut short");
    }
  }

  private Program series(int ballast) {
    return rank ->
        Resilient.from(world -> new State(new ArrayList<>(), new long[ballast]))
            .checkpointEvery(5)
            .onCheckpoint(
                (world, state) -> {
                  suffer(rank, "before writing " + state.rows());
                  world.barrier();
                  if (world.rank() == 0) {
                    written.addAll(state.rows());
                  }
                  state.rows().clear();
                })
            .run(
                rank,
                SERIES.size(),
                (world, step, state) -> {
                  suffer(rank, "in step " + step);
                  world.barrier();
                  state.rows().add(step);
                  return state;
                });
  }

  @ParameterizedTest
  @CsvSource({"false, 0", "false, 200000", "true, 0", "true, 200000"})
  void noRowIsRepeatedOrLostThroughRollbacks(boolean onDisk, int ballast) {
    if (!onDisk) {
      settings.clear();
    }
    settings.put("muster.loop-result-bytes", "1KiB");
    mishaps.addAll(
        List.of(
            "rank 0 dies in step 5",
            "rank 1 dies in step 12",
            "rank 0 dies before writing [15, 16, 17, 18, 19]",
            "rank 1 dies before writing [20, 21, 22]"));

    run(3, series(ballast));

    assertThat(mishaps).isEmpty();
    assertThat(written).containsExactlyElementsOf(SERIES);
  }

  @Test
  void noRowIsRepeatedOrLostThroughRestarts() {
    for (String where : List.of("in step 5", "before writing [10, 11, 12, 13, 14]", "in step 21")) {
      mishaps.add("the job fails " + where);
      runUntilCutShort(2, series(0));
      mishaps.clear();
    }
    run(2, series(0));

    assertThat(written).containsExactlyElementsOf(SERIES);
  }

  @Test
  void theLastRowsSurviveAFailureOfTheirHook() {
    mishaps.add("the job fails before writing [20, 21, 22]");
    runUntilCutShort(2, series(0));
    mishaps.clear();

    run(2, series(0));

    assertThat(written).containsExactlyElementsOf(SERIES);
  }

  @Test
  void aCheckpointThatIsSavedTwiceIsKeptOnce() {
    settings.put("muster.checkpoints-kept", "3");
    mishaps.add("the job fails in step 21");

    runUntilCutShort(2, series(0));

    assertThat(folder.checkpoints())
        .containsExactly("loop0-step10", "loop0-step15", "loop0-step20");
  }
}
