package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Op;
import io.muster.bootstrap.Muster;
import io.muster.bootstrap.launched.LaunchedJvm;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class BusyJvmTest {
  /**
   * Rank 1 computes until a file exists, and meanwhile holds the lock that its JVM needs to answer
   * a ping. To the agent that looks like a long collection, and it takes no large heap.
   */
  static final class Unresponsive {
    public static void main(String[] args) {
      Muster.run(
          rank -> {
            if (rank.id() == 1) {
              Field line = LaunchedJvm.class.getDeclaredField("line");
              line.setAccessible(true);
              synchronized (line.get(LaunchedJvm.current())) {
                while (!Files.exists(Path.of(args[0]))) {
                  Thread.onSpinWait();
                }
              }
            }
            System.out.println("sum " + rank.world().allReduce(1, Op.SUM));
          });
    }
  }

  @Test
  void aJvmThatComputesPastTheSilenceTimeoutIsReportedAndLives(@TempDir Path folder)
      throws Exception {
    Path end = folder.resolve("end");
    try (Launch job =
        Launch.run(Unresponsive.class, "-n", "2", "--set=muster.silence-timeout=2s")
            .args(end.toString())
            .start()) {
      job.awaitError(
          "rank 1 on .* has not answered for 2 s but is using the processor.* up to 80 s");
      Files.createFile(end);

      job.assertExit(0);
      assertThat(job.stdout()).isEqualTo("sum 2\nsum 2\n");
    }
  }
}
