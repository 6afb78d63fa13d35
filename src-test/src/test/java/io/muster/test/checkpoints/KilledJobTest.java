package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Launch;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The particles example, in real processes that are all killed at once. */
@Tag("soak")
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class KilledJobTest {
  private static final int KILLS = Integer.getInteger("kills", 50);
  private static final String[] PARTICLES = {
    "particles", "--count", "100000", "--settle", "400", "--checkpoint", "20"
  };

  @TempDir Path path;

  private Launch.Builder particles(int ranks) {
    return Launch.muster(
            "example",
            "-n",
            "" + ranks,
            "--ranks-per-jvm",
            "2",
            "--set",
            "muster.checkpoint-dir=" + path)
        .args(PARTICLES);
  }

  private static String undisturbed() {
    return Launch.muster("example", "-n", "4", "--ranks-per-jvm", "4")
        .args(PARTICLES)
        .finish(0)
        .stdout();
  }

  @Test
  void theChecksumIsTheSameAfterFiftyKillsOfTheWholeJob() {
    Folder folder = new Folder(path);
    Random random = new Random(1);
    int duringAWrite = 0;
    for (int kill = 0; kill < KILLS; kill++) {
      List<String> before = folder.files();
      try (Launch job = particles(4).start()) {
        job.await(
            "began no checkpoint",
            () ->
                !job.isAlive()
                    || folder.files().stream()
                        .anyMatch(file -> file.contains(".rank") && !before.contains(file)));
        List<ProcessHandle> processes = job.processes();
        LockSupport.parkNanos(random.nextInt(150_000_000));
        // A write is short, so most kills wait for one.
        while (kill % 3 != 0 && job.isAlive() && !isWriting(folder)) {
          LockSupport.parkNanos(100_000);
        }
        assertThat(job.isAlive()).as("kill %d comes before the end%s", kill, job).isTrue();
        processes.forEach(ProcessHandle::destroyForcibly);
        job.awaitExit();
        assertThat(job.stderr()).doesNotContain("damaged");
      }
      duringAWrite += isWriting(folder) ? 1 : 0;
    }
    System.out.printf(
        "%d of %d kills came during a write; the last left %s%n",
        duringAWrite, KILLS, folder.checkpoints());

    assertThat(duringAWrite).isGreaterThan(KILLS / 5);
    assertThat(particles(4).finish(0).stdout())
        .isEqualTo(undisturbed())
        .contains("converged after");
  }

  /** The files sort by their checkpoint's number. */
  private static boolean isWriting(Folder folder) {
    List<String> files = folder.files().stream().filter(file -> file.contains("-loop")).toList();
    return !files.isEmpty()
        && !files.contains(files.get(files.size() - 1).replaceAll("\\..*", ".manifest"));
  }

  @Test
  void theChecksumIsTheSameAfterASignalAndARestartOnThreeRanks() {
    try (Launch job = particles(4).start()) {
      job.await(
          "never reached its second loop",
          () -> new Folder(path).checkpoints().contains("loop0-step400-result"));
      job.signal(job.pid(), "USR1");
      job.assertExit(75);
    }

    Launch restart = particles(3).finish(0);
    assertThat(restart.stderr()).contains("resuming loop 1", "from 4 ranks to 3");
    assertThat(restart.stdout()).isEqualTo(undisturbed());
  }
}
