package io.muster.test.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Program;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.UserEvent;
import io.muster.bootstrap.Muster;
import io.muster.test.LocalJob;
import io.muster.test.launch.Launch;
import io.muster.testkit.MusterTestKit;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tasks for whoever is free, and the values that tasks pass on. */
class FarmingTest {
  private static final int MEBIBYTE = 1 << 20;

  /** Static, because what a task captures is copied. */
  private static volatile CountDownLatch latch;

  @AutoClose
  private static final LocalJob JOB =
      LocalJob.start(LocalJob.Link.SHARED_MEMORY, Map.of("muster.workers", "1"), null, 1, 1, 1);

  static Program onRankZero(Program program) {
    return rank -> {
      if (rank.id() == 0) {
        program.run(rank);
      }
    };
  }

  @Test
  void noTaskWaitsBehindALongOne() {
    latch = new CountDownLatch(100);
    JOB.run(
        onRankZero(
            rank -> {
              Event<Integer> longOne = rank.world().submit(FarmingTest::awaitLatch);
              List<Event<Integer>> others = new ArrayList<>();
              for (int i = 0; i < 100; i++) {
                others.add(
                    rank.world()
                        .submit(
                            there -> {
                              latch.countDown();
                              return there.id();
                            }));
              }
              assertThat(longOne.await()).isEqualTo(1);
              Event.all(others).await();
            }));
  }

  private static int awaitLatch(Rank rank) throws InterruptedException {
    latch.await();
    return rank.id();
  }

  /** Returns the ids of the ranks that ran so many tasks, all at the same time. */
  private static List<Integer> meet(Communicator members, int tasks) {
    latch = new CountDownLatch(tasks);
    List<Event<Integer>> ids = new ArrayList<>();
    for (int i = 0; i < tasks; i++) {
      ids.add(
          members.submit(
              there -> {
                latch.countDown();
                return awaitLatch(there);
              }));
    }
    return ids.stream().map(Event::await).toList();
  }

  @Test
  void newRanksTakeTheirShareAfterASpawnAndARepair() {
    Muster.builder()
        .ranks(2)
        .set("muster.workers", "4")
        .run(
            rank -> {
              Communicator grown = rank.isSpawned() ? rank.world() : rank.world().spawn(2);
              if (rank.id() == 0) {
                assertThat(meet(grown, 4)).containsExactlyInAnyOrder(0, 1, 2, 3);
              }
            });
    Muster.builder()
        .ranks(3)
        .set("muster.workers", "3")
        .run(
            rank -> {
              if (rank.id() == 1 && !rank.isSpawned()) {
                rank.crash();
              }
              Communicator repaired = rank.isSpawned() ? rank.world() : rank.world().repair();
              if (rank.id() == 0) {
                assertThat(meet(repaired, 3)).containsExactlyInAnyOrder(0, 1, 2);
              }
            });
  }

  @Test
  void aTaskThatKillsThreeRanksFailsAndTheOthersFinish() {
    try (MusterTestKit kit = MusterTestKit.builder().jvms(5).start()) {
      kit.run(
          onRankZero(
              rank -> {
                Communicator world = rank.world();
                Event<Object> poison =
                    world.submit(
                        there -> {
                          there.crash();
                          return null;
                        });
                assertThat(sumOfSquares(world, 50)).isEqualTo(40_425);
                assertThatThrownBy(poison::await)
                    .isInstanceOfSatisfying(
                        RankFailedException.class, e -> assertThat(e.ranks()).hasSize(3));
                assertThat(world.acknowledgeFailures()).hasSize(3);
              }));
    }
  }

  private static int sumOfSquares(Communicator world, int count) {
    List<Event<Integer>> squares =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    world.submit(
                        there -> {
                          // The kit kills ranks at calls, so a worker makes one.
                          if (there.id() != 0) {
                            there.world().newEvent().close();
                          }
                          return i * i;
                        }))
            .toList();
    return squares.stream().mapToInt(Event::await).sum();
  }

  /** Two ranks run the farm, so that the death of either leaves an answer too. */
  @Test
  void noDeathChangesAFarmsAnswer() {
    MusterTestKit.builder()
        .jvms(3)
        .verifyEveryDeath(
            rank -> {
              Communicator world = rank.world();
              int sum = world.rank() < 2 ? sumOfSquares(world, 3) : 0;
              world.shrink().close();
              return sum;
            });
  }

  @Test
  void aLargeValueCrossesEachLinkOnceAndEveryTaskGetsItsOwnCopy() {
    long before = JOB.job(0).counters().bytesSent();
    JOB.run(
        onRankZero(
            rank -> {
              Communicator world = rank.world();
              Event<byte[]> made = world.submit(1, there -> new byte[MEBIBYTE]);
              Event<byte[]> mapped = made.map(bytes -> new byte[MEBIBYTE]);
              UserEvent<byte[]> given = world.newEvent();
              given.trigger(new byte[MEBIBYTE]);
              for (int i = 0; i < 9; i++) {
                Event<Integer> seen =
                    world.submit(i % 3, there -> spoil(made) + spoil(mapped) + spoil(given));
                assertThat(seen.await()).isZero();
              }
              assertThat(spoil(made) + spoil(mapped) + spoil(given)).isZero();
            }));
    // Rank 1 has made the first value itself.
    assertThat((JOB.job(0).counters().bytesSent() - before) / MEBIBYTE).isEqualTo(5);
  }

  private static int spoil(Event<byte[]> value) {
    int was = value.await()[MEBIBYTE / 2];
    Arrays.fill(value.await(), (byte) 1);
    return was;
  }

  @Test
  @Tag("slow")
  void aMillionShortTasksKeepTheHeapFlat() {
    assertThat(Launch.run(MillionTasks.class, "-n", "2", "-J-Xmx48m").finish(0).stdout())
        .contains("the heaps grew by less than 1 MiB");
  }

  /** Keeps a few thousand tasks under way, and compares the heaps after a tenth and at the end. */
  public static final class MillionTasks {
    private MillionTasks() {}

    public static void main(String[] args) {
      Muster.run(
          onRankZero(
              rank -> {
                run(rank.world(), 100_000);
                long early = liveBytes(rank.world());
                run(rank.world(), 900_000);
                long growth = liveBytes(rank.world()) - early;
                System.out.println(
                    "the heaps grew by " + (growth < MEBIBYTE ? "less than 1 MiB" : growth));
              }));
    }

    private static void run(Communicator world, int count) {
      ArrayDeque<Event<Integer>> underWay = new ArrayDeque<>();
      for (int i = 0; i < count; i++) {
        underWay.add(world.submit(Rank::id));
        if (underWay.size() > 4000) {
          underWay.remove().await();
        }
      }
      Event.all(underWay).await();
    }

    private static long liveBytes(Communicator world) {
      return IntStream.range(0, world.size())
          .mapToLong(
              rank ->
                  world
                      .submit(
                          rank,
                          there -> {
                            ManagementFactory.getMemoryMXBean().gc();
                            return ManagementFactory.getMemoryMXBean()
                                .getHeapMemoryUsage()
                                .getUsed();
                          })
                      .await())
          .sum();
    }
  }
}
