package io.muster.test.checkpoints;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Launch;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Tag("slow")
class SchedulerWarningsTest {
  @TempDir Path folder;

  @Test
  void underGridEngineSigusr1ChangesNothingAndSigusr2Saves() {
    try (Launch job =
        StopSignalsTest.job(folder.toString()).env("SGE_ROOT", "/sge").env("JOB_ID", "7").start()) {
      job.awaitLine("ready");

      StopSignalsTest.signalAll(job, "USR1");
      // This takes the time of many steps, and fails if the job has ended.
      assertThat(Launch.muster("status", String.valueOf(job.pid())).finish(0).stdout())
          .isNotBlank();
      assertThat(job.stderr()).isEmpty();
      StopSignalsTest.signalAll(job, "USR2");

      StopSignalsTest.assertSavedThePresentStep(job, folder);
    }
  }
}
