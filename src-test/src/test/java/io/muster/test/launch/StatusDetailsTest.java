package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.muster.Resilient;
import io.muster.bootstrap.Muster;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class StatusDetailsTest {
  /** Rank 0 waits for input in step 25, and so holds the others up. */
  static final class Stepper {
    public static void main(String[] args) {
      Muster.run(
          rank ->
              Resilient.from(world -> 0L)
                  .name("count")
                  .checkpointEvery(10)
                  .run(
                      rank,
                      40,
                      (world, step, count) -> {
                        if (step == 25 && rank.id() == 0) {
                          System.out.println("ready");
                          Programs.readLine();
                        }
                        world.barrier();
                        return count + 1;
                      }));
    }
  }

  @Test
  void statusShowsProcessesHeapsTheLoopAndStacksAndWatchesToTheEnd(@TempDir Path folder) {
    try (Launch launch =
        Launch.run(
                Stepper.class,
                "-n",
                "3",
                "--ranks-per-jvm=2",
                "-J-Xmx128m",
                "--set=muster.checkpoint-dir=" + folder)
            .start()) {
      launch.awaitLine("ready");
      String job = String.valueOf(launch.pid());

      try (Launch watch = Launch.muster("status", job, "--watch", "--stacks").start()) {
        watch.awaitLine(
            "loop 0 \\(count\\) of ranks 0-2: step 25 of 40, [0-9.]+ steps/s, last checkpoint at step 20, \\d+ s ago, step 20 on disk");
        watch.awaitLine(
            "JVM 1 on \\S+ \\(rank 2\\): pid " + launch.jvmPid(1) + ", heap \\d+ of 12\\d MiB");
        watch.awaitLine("^rank 0, thread ");
        watch.awaitLine("at io.muster.test.launch.Programs.readLine");
        watch.awaitLine("^job " + job + " after ");

        Config json =
            ConfigFactory.parseString(Launch.muster("status", job, "--json").finish(0).stdout());
        assertThat(json.getConfigList("jvms"))
            .extracting(jvm -> jvm.getLong("pid"))
            .containsExactly(launch.jvmPid(0), launch.jvmPid(1));
        assertThat(json.getConfigList("loops"))
            .extracting(loop -> loop.getLong("checkpointStep"))
            .containsExactly(20L, 20L, 20L);
        assertThat(json.getList("stacks")).isEmpty();

        launch.endInput();
        launch.assertExit(0);
        watch.assertExit(0);
        assertThat(watch.stderr()).isEqualTo("muster: job " + job + " has ended\n");
      }
    }
  }

  @Test
  void theStacksShowWhereAJvmIsThatHasNotCalledMuster() {
    try (Launch launch = Launch.run(ProgramFormsTest.Dawdler.class).start()) {
      launch.jvmPid(0);
      try (Launch watch =
          Launch.muster("status", String.valueOf(launch.pid()), "--watch", "--stacks").start()) {
        watch.awaitLine("has not called Muster yet");
        watch.awaitLine("Dawdler.main");
      }
    }
  }
}
