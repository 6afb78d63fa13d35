package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Op;
import io.muster.Resilient;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointHeapTest {
  static final class BigState {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            double[] end =
                Resilient.run(
                    rank,
                    2,
                    7,
                    world -> new double[8 << 20],
                    (world, step, state) -> {
                      state[state.length - 1] += (double) world.allReduce(1, Op.SUM);
                      if (step == 5 && rank.id() == 1 && !rank.isSpawned()) {
                        rank.crash();
                      }
                      return state;
                    });
            System.out.println(end[end.length - 1]);
          });
    }
  }

  /** The state and three copies take 256 MiB, so a fourth would not fit. */
  @Test
  void checkpointsNeedThreeTimesTheStateAlsoThroughADeath() {
    assertThat(Launch.run(BigState.class, "-n", "2", "-J-Xmx304m").finish(0).stdout())
        .isEqualTo("14.0\n14.0\n");
  }

  @Test
  @Tag("soak")
  void withAFolderTheyNeedTwice(@TempDir Path folder) {
    assertThat(
            Launch.run(
                    BigState.class,
                    "-n",
                    "2",
                    "-J-Xmx240m",
                    "-J-XX:+UseG1GC",
                    "--set",
                    "muster.checkpoint-dir=" + folder)
                .finish(0)
                .stdout())
        .isEqualTo("14.0\n14.0\n");
  }
}
