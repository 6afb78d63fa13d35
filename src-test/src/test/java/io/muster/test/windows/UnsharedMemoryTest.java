package io.muster.test.windows;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Rank;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.testkit.MusterTest;
import io.muster.testkit.MusterTestKit;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two JVMs of two ranks each, which cannot map each other's memory. */
class UnsharedMemoryTest {
  @MusterTest(jvms = 2, ranksPerJvm = 2)
  void theKitsJvmsReachAllocatedMemoryByMessages(MusterTestKit kit) {
    kit.run(UnsharedMemoryTest::count);
  }

  @Test
  void soDoJvmsWhoseFolderForSharedMemoryIsMissing(@TempDir Path folder) {
    Map<String, String> set = Map.of("muster.shared-memory-dir", folder + "/missing");
    try (LocalJob job = LocalJob.start(Link.SHARED_MEMORY, set, null, 2, 2)) {
      job.run(UnsharedMemoryTest::count);
    }
  }

  private static void count(Rank rank) {
    Communicator world = rank.world();
    try (Window window = world.newWindow()) {
      LongBuffer memory = window.allocate(8).asLongBuffer();
      Region region = OnJob.ofRankZero(world, window, Slice.of(memory));
      assertThat(window.view(region).isPresent()).isEqualTo(world.rank() < 2);
      for (int i = 0; i < 20; i++) {
        try (Window.Lock lock = window.lock(0)) {
          long old = window.fetchAndOp(0, region, 0, Op.SUM).await();
          window.put(Slice.of(new long[] {old + 1}), region, 0);
        }
      }
      window.fence();
      assertThat(memory.get(0)).isEqualTo(world.rank() == 0 ? 80 : 0);
    }
  }
}
