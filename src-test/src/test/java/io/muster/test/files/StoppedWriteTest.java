package io.muster.test.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.SharedFiles;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job that is stopped in the middle of a write leaves no temporary file. */
class StoppedWriteTest {
  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void writeTheOldFile() throws IOException {
    file = Files.writeString(folder.resolve("a"), "old");
  }

  private void stop(Launch.Builder command, String hook, int status, String content) {
    try (Launch job = command.args(file.toString(), hook).start()) {
      job.awaitLine("writing");
      assertThat(folder).isDirectoryContaining("glob:**.tmp");
      if (status != 124) {
        job.signal(job.pid(), "TERM");
      }
      job.assertExit(status);
    }
    assertThat(folder.toFile().list()).containsExactly("a");
    assertThat(file).hasContent(content);
  }

  @Test
  void atSigtermWithoutALauncher() {
    stop(Launch.java(Stuck.class), "none", 143, "old");
  }

  @Test
  void atSigtermWithAShutdownHookThatNeverEnds() {
    stop(Launch.run(Stuck.class, "-n", "2"), "endless", 143, "old");
  }

  @Test
  void aShutdownHookMayStillFinishTheWrite() {
    stop(Launch.java(Stuck.class), "finishing", 143, "n");
  }

  @Test
  @Tag("slow")
  void atTheTimeout() {
    stop(Launch.run(Stuck.class, "-n", "2", "--timeout", "15s"), "none", 124, "old");
  }

  /** A scheduler's SIGTERM ends a host's agent too, and its JVMs then halt without any hook. */
  @Test
  @Tag("slow")
  void whenTheAgentIsGone() {
    try (Launch job = Launch.run(Stuck.class, "-n", "2").args(file.toString(), "none").start()) {
      job.awaitLine("writing");
      job.kill(job.pid());
      job.await("JVMs are left", () -> job.processes().isEmpty());
    }
    assertThat(folder.toFile().list()).containsExactly("a");
  }

  /** Every rank halts where it would move its data, so none cleans up by way of an exception. */
  public static final class Stuck {
    public static void main(String[] args) {
      Semaphore proceed = new Semaphore(0);
      Semaphore written = new Semaphore(0);
      Runnable hook =
          () -> {
            proceed.release(args[1].equals("finishing") ? 1 : 0);
            written.acquireUninterruptibly();
          };
      if (!args[1].equals("none")) {
        Runtime.getRuntime().addShutdownHook(new Thread(hook));
      }
      Muster.run(
          rank -> {
            Communicator halting =
                Steps.watched(
                    rank.world(),
                    step -> {
                      if (step.equals("allToAll")) {
                        System.out.println("writing");
                        proceed.acquireUninterruptibly();
                      }
                    });
            SharedFiles.write(halting, Path.of(args[0]), Slice.of(new byte[] {'n'}));
            written.release();
          });
    }
  }
}
