package io.muster.test.containment;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Cancelled work leaves nothing on an input that stays pending, or behind a busy worker. */
class CancellationTest {
  @Test
  void theHeapIsFlatOverCancelsOfEachKind() {
    cancel(20_000);
  }

  @Test
  @Tag("soak")
  @Timeout(600)
  void theHeapIsFlatOverAMillionCancelsOfEachKind() {
    cancel(1_000_000);
  }

  private static void cancel(int count) {
    try (Launch jvm =
        Launch.java(Cancels.class, "-Xmx64m", "-XX:MarkSweepDeadRatio=0")
            .args("" + count)
            .start()) {
      assertThat(jvm.awaitExit(Duration.ofMinutes(9))).as("the exit status%s", jvm).isZero();
      assertThat(jvm.stdout().lines()).hasSize(8);
      System.out.print(jvm.stdout());
    }
  }

  public static final class Cancels {
    /** Less than the smallest object for each of 20,000 cancels. */
    private static final long SLACK_BYTES = 300 << 10;

    private static final Semaphore GO_ON = new Semaphore(0);

    private Cancels() {}

    public static void main(String[] args) {
      int count = Integer.parseInt(args[0]);
      Muster.builder()
          .ranks(1)
          .set("muster.workers", "1")
          .run(rank -> cancelAll(rank.world(), count));
    }

    private static void cancelAll(Communicator world, int count) {
      Event<Void> never = world.newEvent();
      Event<Integer> captured = never.map(nothing -> 1);
      Slice large = Slice.of(new byte[1 << 20]);
      world.submit(
          0,
          there -> {
            GO_ON.acquire();
            return null;
          });
      try {
        repeat(count, "tasks with a precondition", () -> world.submit(0, there -> 1, never));
        repeat(count, "tasks with two", () -> world.submit(0, there -> captured.await(), never));
        repeat(count, "queued tasks", () -> world.submit(0, there -> 1));
        repeat(count, "maps", () -> never.map(nothing -> 1));
        repeat(count, "alls", () -> Event.all(never, captured));
        repeat(count, "anys", () -> Event.any(List.of(never, captured)));
        repeat(count, "receives", () -> world.receiveAsync(large, 0, 1));
        repeat(count, "sends", () -> world.sendAsync(large, 0, 2));
      } finally {
        GO_ON.release();
      }
    }

    private static void repeat(int count, String what, Supplier<Event<?>> start) {
      long before = 0;
      for (int i = -100; i < count; i++) {
        before = i == 0 ? usedBytes() : before;
        if (!start.get().cancel()) {
          throw new AssertionError("one of the " + what + " could not be cancelled");
        }
      }
      long growth = usedBytes() - before;
      System.out.printf("%d %s: the heap grew by %d bytes%n", count, what, growth);
      assertThat(growth).as("bytes kept by %s", what).isLessThan(SLACK_BYTES);
    }

    private static long usedBytes() {
      System.gc();
      return ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP)
          .mapToLong(pool -> pool.getCollectionUsage().getUsed())
          .sum();
    }
  }
}
