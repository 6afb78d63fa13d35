package io.muster.test.failures;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Launch;
import io.muster.test.launch.Programs;
import io.muster.test.launch.Sockets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two agents apart from the launcher, which are killed and paused. A shell on this machine stands
 * in for ssh, and two names of the loopback address for hosts.
 */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class AgentTest {
  @TempDir Path folder;

  /** The two agents share a cache, so one would wait for the other's recording, and say so. */
  @BeforeAll
  static void recordTheAgentsClassArchive() {
    Launch.muster("example", "--hosts=ann@localhost", "--ssh=sh -c sh", "hello").finish(0);
  }

  private Launch start(String how) {
    return Launch.run(
            Programs.Survivor.class,
            "--hosts=ann@localhost,bob@127.0.0.1",
            "--ssh=sh -c sh",
            "--set=muster.silence-timeout=6s")
        .args(how, folder.resolve("end").toString())
        .start();
  }

  private static long agentOf(long jvmPid) {
    return ProcessHandle.of(jvmPid).orElseThrow().parent().orElseThrow().pid();
  }

  private void finish(Launch launch) throws IOException {
    Files.createFile(folder.resolve("end"));
    launch.assertExit(0);
  }

  @Test
  void aKilledAgentTakesItsJvmAlongAndTheReplacementStartsOnAnotherHost() throws IOException {
    try (Launch launch = start("repair")) {
      launch.awaitLine("world \\[0, 1]");
      long lost = launch.jvmPid(0);
      assertThat(Sockets.listening(lost)).as("a rank's JVM has its link port alone").hasSize(1);

      launch.kill(agentOf(lost));
      launch.awaitLine("world \\[0, 1]");

      assertThat(launch.jvmPids()).doesNotContain(lost);
      assertThat(agentOf(launch.jvmPid(2))).isEqualTo(agentOf(launch.jvmPid(1)));
      finish(launch);
      assertThat(launch.stderr())
          .isEqualTo(
              "muster: rank 0 on localhost lost its host's agent, which was killed by signal 9\n");
    }
  }

  @Test
  void thePausedAgentsJvmHasHaltedBeforeAnySurvivorHearsOfIt() throws IOException {
    try (Launch launch = start("shrink")) {
      launch.awaitLine("world \\[0, 1]");
      long lost = launch.jvmPid(1);
      long agent = agentOf(lost);

      launch.signal(agent, "STOP");
      try {
        launch.awaitLine("world \\[0]");
        assertThat(launch.jvmPids()).doesNotContain(lost);
      } finally {
        launch.signal(agent, "CONT");
      }

      launch.await(
          "left the resumed agent running",
          () -> ProcessHandle.of(agent).flatMap(process -> process.info().command()).isEmpty());
      finish(launch);
      assertThat(launch.stderr()).startsWith("muster: rank 1 on 127.0.0.1 did not answer for 6 s");
    }
  }
}
