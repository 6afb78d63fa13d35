package io.muster.test.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.UserEvent;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Generations, tasks and user events leave nothing behind, in a JVM with a heap of 64 MiB. */
class SmallHeapTest {
  @Test
  void generationsTasksAndUserEventsComeAndGoWithoutGrowingTheHeap() {
    churn(30_000, Launch.DEADLINE);
  }

  @Test
  @Tag("soak")
  @Timeout(900)
  void overAMillionOfEachFitInto64Mib() {
    churn((1 << 20) + 1, Duration.ofMinutes(14));
  }

  private static void churn(int count, Duration limit) {
    try (Launch jvm =
        Launch.java(Churn.class, "-Xmx64m", "-XX:MarkSweepDeadRatio=0").args("" + count).start()) {
      assertThat(jvm.awaitExit(limit)).as("the exit status%s", jvm).isZero();
      assertThat(jvm.stdout()).contains("generations", "tasks", "user events");
      System.out.print(jvm.stdout());
    }
  }

  public static final class Churn {
    /** Covers tables that have grown. It is less than one small object for each of 30,000 steps. */
    private static final long SLACK_BYTES = 700 << 10;

    private static final int WARM_UP = 100;
    private static final AtomicLong TASKS = new AtomicLong();

    private Churn() {}

    public static void main(String[] args) {
      int count = Integer.parseInt(args[0]);
      Muster.builder().ranks(2).run(rank -> churn(rank.world(), count));
      assertThat(TASKS).hasValue(WARM_UP + count);
    }

    private static void churn(Communicator world, int count) {
      Barrier<Long> barrier = world.newBarrier(2, 0L, Long::sum);
      repeat(
          world,
          count,
          "generations",
          i -> assertThat(barrier.arriveAndAwait((long) i)).isEqualTo(2L * i));
      repeat(
          world,
          count,
          "tasks",
          i -> {
            if (world.rank() == 0) {
              Event<Long> task = world.submit(1, there -> TASKS.incrementAndGet());
              if (i % 1000 == 0 || i == count - 1) {
                task.await();
              }
            }
          });
      repeat(
          world,
          count,
          "user events",
          i -> {
            if (world.rank() == 0) {
              try (UserEvent<Integer> event = world.newEvent()) {
                if (i % 16 == 0) {
                  world.submit(1, there -> trigger(event, i));
                } else {
                  event.trigger(i);
                }
                assertThat(event.await()).isEqualTo(i);
              }
            }
          });
    }

    private static Void trigger(UserEvent<Integer> event, int value) {
      event.trigger(value);
      return null;
    }

    private static void repeat(Communicator world, int count, String what, IntConsumer step) {
      for (int i = 0; i < WARM_UP; i++) {
        step.accept(i);
      }
      long before = usedBytes(world);
      for (int i = 0; i < count; i++) {
        step.accept(i);
      }
      long growth = usedBytes(world) - before;
      if (world.rank() == 0) {
        System.out.printf("%d %s: the heap grew by %d bytes%n", count, what, growth);
        assertThat(growth).as("bytes kept by %s", what).isLessThan(SLACK_BYTES);
      }
    }

    private static long usedBytes(Communicator world) {
      world.barrier();
      long used = 0;
      if (world.rank() == 0) {
        System.gc();
        used =
            ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
      }
      world.barrier();
      return used;
    }
  }
}
