package io.muster.test.windows;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.test.launch.Launch;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Windows between real processes, which map each other's memory. See {@link SharedWindows}. */
@EnabledOnOs(OS.LINUX)
@Timeout(300)
class SharedWindowsTest {
  @Test
  void processesLoseNoUpdateFreeTheirMemoryAndOutliveOneThatIsKilledInAnAccumulate() {
    runAndKill(20, 200);
  }

  @RepeatedTest(5)
  @Tag("soak")
  void theSameHoldsForLonger() {
    runAndKill(5_000, 2_000);
  }

  private static void runAndKill(int rounds, int cycles) {
    try (Launch job =
        Launch.run(SharedWindows.class, "-n", "3").args("" + rounds, "" + cycles).start()) {
      job.kill(Long.parseLong(job.awaitLine("busy (\\d+)").group(1)));
      job.assertExit(0);
      assertThat(job.stdout()).contains("survived 0", "survived 1");
    }
  }
}
