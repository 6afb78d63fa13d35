package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Op;
import io.muster.Rank;
import io.muster.Resilient;
import io.muster.testkit.MusterTestKit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills each rank before each call of a set-up, of a folder's claim, of a hook and of the end. */
@Tag("slow")
class EveryDeathInALoopTest {
  private static List<Long> sweep(Rank rank) {
    long rate = Resilient.setUp(rank, world -> world.broadcastObject(3L, 0));
    List<Long> totals = new ArrayList<>();
    for (long k : new long[] {1, 2}) {
      Resilient.Loop<long[]> loop =
          Resilient.from(world -> new long[2])
              .checkpointEvery(2)
              .onCheckpoint(
                  (world, state) -> {
                    state[1] += world.allReduce(state[0], Op.SUM);
                    state[0] = 0;
                  });
      long[] result =
          (k == 1 ? loop.name("first") : loop)
              .run(rank, 3, (world, step, state) -> new long[] {state[0] + k * rate, state[1]});
      assertThat(result).containsExactly(0, 3 * 3 * k * rate);
      totals.add(result[1]);
    }
    return totals;
  }

  @Test
  void noDeathChangesTheResultOrLeavesAFile(@TempDir Path folder) {
    MusterTestKit.builder()
        .jvms(3)
        .configure(job -> job.set("muster.checkpoint-dir", folder.toString()))
        .verifyEveryDeath(EveryDeathInALoopTest::sweep);

    assertThat(folder).isEmptyDirectory();
  }
}
