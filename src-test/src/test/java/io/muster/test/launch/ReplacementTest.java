package io.muster.test.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Programs.Survivor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher's part in recovery: proof of death, silence, spares and new JVMs. */
class ReplacementTest {
  @TempDir Path folder;

  private Launch start(String how, String... options) {
    return Launch.run(Survivor.class, options).args(how, folder.resolve("end").toString()).start();
  }

  private static List<Long> awaitWorld(Launch launch, String ids) {
    String pids = launch.awaitLine("world " + Pattern.quote(ids) + " pids \\[(.*)]").group(1);
    return Stream.of(pids.split(", ")).map(Long::valueOf).toList();
  }

  private void finish(Launch launch) throws IOException {
    Files.createFile(folder.resolve("end"));
    launch.assertExit(0);
  }

  @Test
  void aRepairTakesTheSpareWhichIsThenReplaced() throws IOException {
    try (Launch launch = start("repair", "-n", "2", "--spares", "1")) {
      List<Long> founders = awaitWorld(launch, "[0, 1]");
      long spare = launch.jvmPid(2);

      launch.kill(founders.get(0));
      assertThat(awaitWorld(launch, "[0, 1]")).containsExactly(spare, founders.get(1));
      long nextSpare = launch.jvmPid(3);
      launch.kill(founders.get(1));
      assertThat(awaitWorld(launch, "[0, 1]")).containsExactly(spare, nextSpare);

      finish(launch);
      assertThat(launch.stdout()).contains("done 0 spawned", "done 1 spawned");
      assertThat(launch.stderr().lines()).hasSize(2).allMatch(line -> line.contains("signal 9"));
    }
  }

  @Test
  void aSpawnStartsOneJvmForAllSurvivorsAndAnotherIfThatOneDiesWhileStarting() throws IOException {
    try (Launch launch = start("spawn", "-n", "3", "--tag-output")) {
      launch.kill(awaitWorld(launch, "[0, 1, 2]").get(1));
      launch.kill(launch.jvmPid(3));

      List<Long> pids = awaitWorld(launch, "[0, 2, 4]");

      assertThat(launch.jvmPids()).containsExactlyInAnyOrderElementsOf(pids);
      finish(launch);
      assertThat(launch.stdout()).contains("[4] done 4 spawned");
    }
  }

  @Test
  void aPauseOfFiveSecondsIsNoDeath() throws Exception {
    try (Launch launch = start("shrink", "-n", "2")) {
      long paused = awaitWorld(launch, "[0, 1]").get(1);

      launch.signal(paused, "STOP");
      Thread.sleep(5000); // The pause is the input.
      launch.signal(paused, "CONT");

      finish(launch);
      assertThat(launch.stdout()).contains("done 0", "done 1");
      assertThat(launch.stderr()).isEmpty();
    }
  }

  @Test
  void aJvmThatStaysStoppedIsKilledAndTheRestGoOn() throws IOException {
    try (Launch launch = start("shrink", "-n", "2", "--set", "muster.silence-timeout=5s")) {
      long stopped = awaitWorld(launch, "[0, 1]").get(0);

      launch.signal(stopped, "STOP");

      awaitWorld(launch, "[1]");
      assertThat(launch.jvmPids()).doesNotContain(stopped);
      finish(launch);
      assertThat(launch.stderr()).containsPattern("^muster: rank 0 on \\S+ did not answer for 5 s");
    }
  }
}
