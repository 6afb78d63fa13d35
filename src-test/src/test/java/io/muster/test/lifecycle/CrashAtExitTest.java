package io.muster.test.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Launch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs {@link StartStopCycles} in a JVM of its own, which a touch of unmapped memory would kill.
 */
@EnabledOnOs(OS.LINUX)
class CrashAtExitTest {
  @TempDir Path folder;

  @Test
  void stoppingAmidSharedMemoryTrafficLeavesNoCrashThreadMappingDescriptorOrFile()
      throws IOException {
    cycle(6, Launch.DEADLINE);
  }

  @Test
  @Tag("soak")
  @Timeout(900)
  void twoHundredSuchStopsLeaveNothingEither() throws IOException {
    cycle(200, Duration.ofMinutes(14));
  }

  private void cycle(int cycles, Duration limit) throws IOException {
    try (Launch jvm =
        Launch.java(StartStopCycles.class, "-XX:TieredStopAtLevel=1")
            .args("" + cycles, folder.toRealPath().toString())
            .start()) {
      assertThat(jvm.awaitExit(limit)).as("the exit status%s", jvm).isZero();
      assertThat(jvm.stdout()).contains(cycles + " cycles left nothing");
    }
  }
}
