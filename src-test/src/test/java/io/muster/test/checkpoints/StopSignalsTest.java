package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Commands;
import io.muster.test.launch.Launch;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Signals to the processes around the ranks. One rank runs under an agent of its own, for which a
 * shell on this machine stands in for ssh.
 */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class StopSignalsTest {
  @TempDir Path folder;

  static Launch.Builder job(String checkpointDir) {
    return Launch.run(
            TimeLimitTest.Endless.class,
            "--hosts=localhost,ann@127.0.0.1",
            // As after a real login, the shell starts with no signal ignored.
            "--ssh=env --default-signal sh -c 'exec sh'",
            "--set=muster.checkpoint-dir=" + checkpointDir)
        // As the muster script does.
        .env("_JAVA_SR_SIGNUM", "40");
  }

  static void signalAll(Launch job, String signal) {
    ProcessHandle launcher = ProcessHandle.of(job.pid()).orElseThrow();
    String pids =
        Stream.concat(launcher.descendants(), Stream.of(launcher))
            .map(process -> String.valueOf(process.pid()))
            .collect(Collectors.joining(" "));
    Commands.run("sh", "-c", "kill -s " + signal + " " + pids);
  }

  private static ProcessHandle agentOf(Launch job) {
    return ProcessHandle.of(job.jvmPid(1)).orElseThrow().parent().orElseThrow();
  }

  static void assertSavedThePresentStep(Launch job, Path folder) {
    job.assertExit(75);
    long step = Long.parseLong(job.awaitError("stopped at step (\\d+)").group(1));
    assertThat(step).isGreaterThan(3);
    assertThat(new Folder(folder).checkpoints()).endsWith("loop0-step" + step);
    assertThat(job.stderr()).hasLineCount(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "USR1"})
  void aSignalToEveryProcessSavesThePresentStep(String signal) {
    try (Launch job = job(folder.toString()).start()) {
      job.awaitLine("ready");

      signalAll(job, signal);

      assertSavedThePresentStep(job, folder);
    }
  }

  @Test
  void aSignalToTheShellAroundAnAgentIsEnough() {
    try (Launch job = job(folder.toString()).start()) {
      job.awaitLine("ready");

      job.signal(agentOf(job).parent().orElseThrow().pid(), "USR1");

      assertSavedThePresentStep(job, folder);
    }
  }

  @Test
  void withNoFolderASignalToAnAgentEndsItsHostsJvms() {
    try (Launch job = job("").start()) {
      job.awaitLine("ready");

      job.signal(agentOf(job).pid(), "TERM");

      job.awaitError("rank 1 on 127.0.0.1 lost its host's agent, which was sent signal 15");
    }
  }
}
