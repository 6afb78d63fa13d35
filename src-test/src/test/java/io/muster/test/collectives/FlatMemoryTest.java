package io.muster.test.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Op;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Measures a JVM of its own, after a warm-up and again after the loop. */
class FlatMemoryTest {
  private static final long HEAP_SLACK_BYTES = 512 << 10;
  private static final long DIRECT_SLACK_BYTES = 256 << 10;
  private static final long RESIDENT_SLACK_BYTES = 16 << 20;

  @Test
  void allGathersWithFreshLayoutsAndShortLivedWindowsLeaveMemoryFlat() {
    assertFlat(Link.IN_JVM, 20_000, 5_000);
  }

  @Tag("soak")
  @Timeout(1200)
  @ParameterizedTest
  @EnumSource(names = {"IN_JVM", "SHARED_MEMORY"})
  void aMillionAllGathersAnd100000WindowsLeaveMemoryFlat(Link link) {
    assertFlat(link, 1_000_000, 100_000);
  }

  private static void assertFlat(Link link, int gathers, int windows) {
    // The optimizing compiler's own memory would come and go in the resident size.
    String[] flags = {"-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1"};
    try (Launch launch =
        Launch.java(Churn.class, flags).args(link.name(), "" + gathers, "" + windows).start()) {
      assertThat(launch.awaitExit(Duration.ofMinutes(15))).as("%s", launch).isZero();
      System.out.print(launch.stdout());
      assertThat(growth(launch, "heap")).isLessThan(HEAP_SLACK_BYTES);
      assertThat(growth(launch, "direct")).isLessThan(DIRECT_SLACK_BYTES);
      assertThat(growth(launch, "resident")).isLessThan(RESIDENT_SLACK_BYTES);
    }
  }

  private static long growth(Launch launch, String what) {
    return Long.parseLong(launch.awaitLine(what + " grew by (-?\\d+) bytes").group(1));
  }

  /** Takes a link, a number of gathers and a number of windows, and prints what grew. */
  public static final class Churn {
    private static final int RANKS = 4;

    private Churn() {}

    public static void main(String[] args) {
      int gathers = Integer.parseInt(args[1]);
      int windows = Integer.parseInt(args[2]);
      try (LocalJob job = LocalJob.start(Link.valueOf(args[0]), 2, 2)) {
        job.run(
            rank -> {
              Communicator world = rank.world();
              churn(world, gathers / 10, windows / 10);
              long[] before = measure(world);
              churn(world, gathers, windows);
              long[] after = measure(world);
              List<String> names = List.of("heap", "direct", "resident");
              for (int i = 0; world.rank() == 0 && i < names.size(); i++) {
                System.out.printf(
                    "%s grew by %d bytes from %d%n", names.get(i), after[i] - before[i], before[i]);
              }
            });
      }
    }

    private static void churn(Communicator world, int gathers, int windows) {
      SplittableRandom shared = new SplittableRandom(gathers);
      for (int i = 0; i < gathers; i++) {
        gather(world, shared.ints(RANKS, 1, 40).toArray(), i);
      }
      for (int i = 0; i < windows; i++) {
        try (Communicator twin = i % 4 == 0 ? world.duplicate() : null;
            Window window = (twin != null ? twin : world).newWindow()) {
          Region[] regions = {
            window.attach(Slice.of(new long[8])), window.attach(Slice.of(new int[i % 9]))
          };
          try (Window.Lock lock = window.lockShared((world.rank() + 1) % RANKS)) {
            window.fetchAndOp(1, regions[0], i % 8, Op.SUM).await();
          }
          window.fence();
        }
      }
    }

    private static void gather(Communicator world, int[] counts, int value) {
      int own = counts[world.rank()];
      int total = Arrays.stream(counts).sum();
      int stride = 1 + value % 5;
      int[] data = new int[own + 1];
      int[] all = new int[total * stride];
      Arrays.fill(data, value);
      world.allGather(
          Slice.of(data).indexed(new int[] {own, 0}, new int[] {1, own - 1}),
          Slice.of(all).strided(total, 1, stride),
          counts);
      assertThat(all[(total - 1) * stride]).isEqualTo(value);
    }

    private static long[] measure(Communicator world) throws IOException {
      long[] bytes = new long[3];
      world.barrier();
      if (world.rank() == 0) {
        // The serial collector leaves some garbage in place in three full collections of four.
        bytes[0] = LongStream.range(0, 4).map(i -> heapAfterCollection()).min().orElseThrow();
        bytes[1] =
            ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
        bytes[2] = residentBytes();
      }
      world.barrier();
      return bytes;
    }

    private static long heapAfterCollection() {
      System.gc();
      return ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getCollectionUsage() != null)
          .mapToLong(pool -> pool.getCollectionUsage().getUsed())
          .sum();
    }

    private static long residentBytes() throws IOException {
      return Files.readAllLines(Path.of("/proc/self/status")).stream()
          .filter(line -> line.startsWith("VmRSS:"))
          .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    }
  }
}
