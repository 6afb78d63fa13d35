package io.muster.test.deadlock;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.UserEvent;
import io.muster.WaitTimeoutException;
import io.muster.bootstrap.Muster;
import io.muster.test.launch.Launch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class FalseAlarmTest {
  @Test
  void aBusyRankTriggersNothingAndAHelperThreadOnlyOneWarning() throws InterruptedException {
    try (Launch busy = busyFor(4);
        Launch helped = Launch.run(Helped.class, "-n", "2", "--ranks-per-jvm", "2").start()) {
      helped.awaitError("possible deadlock");
      // The census looks again every two seconds.
      Thread.sleep(3000);
      helped.type("now");

      helped.assertExit(0);
      assertThat(helped.stdout()).isEqualTo("late, but there\n");
      assertThat(helped.stderr()).containsOnlyOnce("possible deadlock").contains("Helped");
      assertUndisturbed(busy);
    }
  }

  @Test
  void twoHelpersThatHandWorkBackAndForthAreNeverTakenForIdle() {
    assertThat(Launch.java(Relayed.class).finish(0).stdout()).isEqualTo("42\n");
  }

  /** The only rank waits, while at any moment both of its helpers may seem to wait too. */
  public static final class Relayed {
    private Relayed() {}

    public static void main(String[] args) {
      Muster.builder()
          .ranks(1)
          .run(
              rank -> {
                UserEvent<Integer> done = rank.world().newEvent();
                long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(4);
                Semaphore[] turns = {new Semaphore(1), new Semaphore(0)};
                new Thread(() -> relay(turns[0], turns[1], end)).start();
                new Thread(
                        () -> {
                          relay(turns[1], turns[0], end);
                          done.trigger(42);
                        })
                    .start();
                System.out.println(done.await());
              });
    }

    private static void relay(Semaphore own, Semaphore other, long end) {
      for (boolean more = true; more; other.release()) {
        own.acquireUninterruptibly();
        more = System.nanoTime() - end < 0;
      }
    }
  }

  @Test
  void theWarningNamesAProgramThatThrew() {
    try (Launch job = Launch.java(Abandoned.class, "-Dmuster.deadlock=log").start()) {
      job.awaitError("possible deadlock");
      job.awaitError("rank 1 on \\S+ threw java.lang.IllegalStateException: too early");
    }
  }

  public static final class Abandoned {
    private Abandoned() {}

    public static void main(String[] args) {
      Muster.builder()
          .ranks(2)
          .run(
              rank -> {
                if (rank.id() == 1) {
                  throw new IllegalStateException("too early");
                }
                rank.world().newEvent().await();
              });
    }
  }

  @Test
  @Tag("soak")
  void aRankThatComputesForAMinuteTriggersNothing() {
    try (Launch busy = busyFor(60)) {
      assertUndisturbed(busy);
    }
  }

  private static Launch busyFor(int seconds) {
    return Launch.run(Busy.class, "-n", "4", "--ranks-per-jvm", "2").args("" + seconds).start();
  }

  private static void assertUndisturbed(Launch busy) {
    busy.assertExit(0);
    assertThat(busy.stdout().lines()).isEqualTo(List.of("passed", "passed", "passed", "passed"));
    assertThat(busy.stderr()).doesNotContain("deadlock");
  }

  /** While the others wait, rank 3 computes for so many seconds, then waits with a time limit. */
  public static final class Busy {
    private Busy() {}

    public static void main(String[] args) {
      long nanos = TimeUnit.SECONDS.toNanos(Long.parseLong(args[0]));
      Muster.run(
          rank -> {
            Communicator world = rank.world();
            double sum = 0;
            if (world.rank() == 3) {
              for (long start = System.nanoTime(); System.nanoTime() - start < nanos; ) {
                sum += Math.cos(sum);
              }
              try {
                world.probeAsync(0, 0).await(Duration.ofMillis(2500));
              } catch (WaitTimeoutException expected) {
                // Rank 0 sends nothing.
              }
            }
            world.broadcastObject(sum, 3);
            System.out.println("passed");
          });
    }
  }

  /** Both ranks wait for each other, until a thread of rank 0 has read its input and sends. */
  public static final class Helped {
    private Helped() {}

    public static void main(String[] args) {
      Muster.run(
          rank -> {
            Communicator world = rank.world();
            if (world.rank() == 0) {
              new Thread(() -> sendAfterInput(world)).start();
              System.out.println(world.receiveObject(String.class, 1, 0).value());
            } else {
              world.sendObject(world.receiveObject(String.class, 0, 0).value(), 0, 0);
            }
          });
    }

    private static void sendAfterInput(Communicator world) {
      try {
        world.sendObject(System.in.read() < 0 ? "no input" : "late, but there", 1, 0);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
