package io.muster.test.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.Job;
import io.muster.Op;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.Region;
import io.muster.Resilient;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.Status;
import io.muster.UserEvent;
import io.muster.WaitTimeoutException;
import io.muster.Window;
import io.muster.testkit.Fault;
import io.muster.testkit.MusterTest;
import io.muster.testkit.MusterTestKit;
import io.muster.testkit.Notice;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KitFaultsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** Sums the ranks' ids five times, without those that die; returns the last sum. */
  private static long sumIds(Rank rank) {
    Communicator world = rank.world();
    while (true) {
      long sum = -1;
      try {
        for (int round = 0; round < 5; round++) {
          sum = world.allReduce(rank.id(), Op.SUM);
        }
      } catch (RankFailedException | RevokedException e) {
        sum = -1;
        world.revoke();
      }
      if (world.agree(sum >= 0).value()) {
        return sum;
      }
      world = world.shrink();
    }
  }

  private static MusterTestKit patient(int jvms) {
    return MusterTestKit.builder()
        .jvms(jvms)
        .configure(each -> each.set("muster.silence-timeout", "5m"))
        .start();
  }

  private static void assertHears(TestProbe<Notice> probe, Notice... expected) {
    assertThat(probe.receiveSeveralMessages(expected.length, PATIENCE)).containsExactly(expected);
  }

  @MusterTest(jvms = 2, ranksPerJvm = 2)
  void anAddedJvmTakesTheLowestFreeIdsAndCanBeKilledAndRestarted(MusterTestKit kit) {
    assertThat(kit.addJvm()).isEqualTo(2);
    assertHears(kit.notices(0), new Notice.Joined(1), new Notice.Joined(2));
    assertThat(kit.job(2).call(KitFaultsTest::sumIds)).hasSize(6).containsOnly(15L);

    kit.killJvm(1).now();
    assertThat(kit.addJvm()).isEqualTo(3);
    kit.restart(2);
    assertThat(kit.job(0).members())
        .extracting(Job.Member::ranks)
        .containsExactly(List.of(0, 1), List.of(2, 3), List.of(4, 5));
    AtomicInteger ran = new AtomicInteger();
    kit.run(rank -> ran.incrementAndGet());
    assertThat(ran).hasValue(6);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRankDiesExactlyAtTheChosenCall(boolean after) {
    try (MusterTestKit kit = MusterTestKit.builder().jvms(2).ranksPerJvm(2).start()) {
      if (after) {
        kit.kill(2).after(2, "send", 3);
      } else {
        kit.kill(2).before(2, "send", 3);
      }
      AtomicInteger returned = new AtomicInteger();
      AtomicInteger received = new AtomicInteger();
      kit.run(
          rank -> {
            Communicator world = rank.world();
            Slice word = Slice.of(new long[1]);
            while (rank.id() == 2) {
              world.send(word, 0, 0);
              returned.incrementAndGet();
            }
            try {
              while (rank.id() == 0) {
                world.receive(word, 2, 0);
                received.incrementAndGet();
              }
            } catch (RankFailedException e) {
              world.acknowledgeFailures();
            }
          });
      assertThat(returned).hasValue(2);
      assertThat(received).hasValue(after ? 3 : 2);
      assertThat(kit.call(Rank::id)).containsExactly(0, 1, 3);
      assertHears(kit.notices(0), new Notice.Joined(1), new Notice.RankDied(2));
      assertHears(kit.notices(1), new Notice.Joined(0), new Notice.RankDied(2));
    }
  }

  @MusterTest(jvms = 3, ranksPerJvm = 2)
  void aKilledJvmTakesItsRanksAndTheCallIsMadeFromAnother(MusterTestKit kit) {
    kit.killJvm(0).before(5, "allReduce", 3);

    assertThat(kit.call(KitFaultsTest::sumIds)).containsExactly(14L, 14L, 14L, 14L);
    assertHears(kit.notices(1), new Notice.Joined(0), new Notice.Joined(2), new Notice.JvmDied(0));
  }

  @MusterTest(jvms = 2, ranksPerJvm = 2)
  void aJvmDiesInsideResilientAndItsRanksAreReplaced(MusterTestKit kit) {
    kit.killJvm(1).before(3, "allReduce", 15);
    Map<Integer, Long> totals = new ConcurrentHashMap<>();

    kit.run(
        rank ->
            totals.put(
                rank.id(),
                Resilient.run(
                    rank,
                    4,
                    20,
                    world -> 0L,
                    (world, step, sum) -> sum + world.allReduce(step, Op.SUM))));

    assertThat(totals).isEqualTo(Map.of(0, 760L, 1, 760L, 2, 760L, 3, 760L));
  }

  @MusterTest(jvms = 3)
  void aPausedJvmIsGivenUpAndEndsWhenItResumes(MusterTestKit kit) {
    kit.pause(1).before(1, "allReduce", 2);
    Map<Integer, Long> sums = new ConcurrentHashMap<>();

    kit.run(rank -> sums.put(rank.id(), sumIds(rank)));
    assertHears(
        kit.notices(0),
        new Notice.Joined(1),
        new Notice.Joined(2),
        new Notice.Unreachable(1),
        new Notice.JvmDied(1));

    kit.heal();
    assertHears(
        kit.notices(1),
        new Notice.Joined(0),
        new Notice.Joined(2),
        new Notice.LayerStopped("ranks"));
    assertThat(sums).isEqualTo(Map.of(0, 2L, 2, 2L));
    assertThat(kit.call(Rank::id)).containsExactly(0, 2);
  }

  @MusterTest(jvms = 5)
  void onlyTheMajorityOfAPartitionGoesOn(MusterTestKit kit) {
    kit.partition(Set.of(0, 3)).after(4, "allReduce", 2);
    Map<Integer, Long> sums = new ConcurrentHashMap<>();

    kit.run(rank -> sums.put(rank.id(), sumIds(rank)));

    assertThat(sums).isEqualTo(Map.of(1, 7L, 2, 7L, 4, 7L));
    assertThat(kit.notices(0).receiveSeveralMessages(6, PATIENCE))
        .containsAnyOf(
            new Notice.Unreachable(1), new Notice.Unreachable(2), new Notice.Unreachable(4));
    kit.heal();
    assertThat(kit.call(Rank::id)).containsExactly(1, 2, 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pause", "partition", "delay"})
  void whatIsHeldArrivesInOrderAtTheHealAndNobodyDies(String kind) {
    try (MusterTestKit kit = patient(2)) {
      Fault fault =
          switch (kind) {
            case "pause" -> kit.pause(1);
            case "partition" -> kit.partition(Set.of(1));
            default -> kit.delay(1, 0, Duration.ofHours(1));
          };
      CountDownLatch held = new CountDownLatch(1);
      kit.run(
          rank -> {
            Communicator world = rank.world();
            world.barrier();
            if (rank.id() == 1) {
              fault.now();
              held.countDown();
              IntStream.range(0, 100).forEach(i -> world.sendObject(i, 0, 0));
              return;
            }
            held.await();
            Event<Status> first = world.probeAsync(1, 0);
            assertThatThrownBy(() -> first.await(Duration.ofMillis(100)))
                .isInstanceOf(WaitTimeoutException.class);
            kit.heal();
            for (int i = 0; i < 100; i++) {
              assertThat(world.receiveObject(Integer.class, 1, 0).value()).isEqualTo(i);
            }
          });
      assertThat(kit.call(Rank::id)).containsExactly(0, 1);
    }
  }

  @MusterTest(jvms = 2)
  void aDelayedMessageArrivesByItselfButNoSooner(MusterTestKit kit) {
    kit.delay(1, 0, Duration.ofMillis(50)).before(1, "sendObject", 1);

    kit.run(
        rank -> {
          if (rank.id() == 1) {
            rank.world().sendObject(System.nanoTime(), 0, 0);
          } else {
            long sent = rank.world().receiveObject(Long.class, 1, 0).value();
            assertThat(System.nanoTime() - sent).isGreaterThanOrEqualTo(50_000_000);
          }
        });
  }

  @MusterTest(jvms = 2)
  void theCallsOfWindowsLocksAndTravellingHandlesInTasksCount(MusterTestKit kit) {
    kit.delay(0, 1, Duration.ZERO).before(1, "put", 1);
    kit.delay(0, 1, Duration.ZERO).before(1, "close", 2);
    kit.delay(0, 1, Duration.ZERO).after(1, "arrive", 1);
    kit.delay(0, 1, Duration.ZERO).after(1, "trigger", 1);

    kit.run(
        rank -> {
          Communicator world = rank.world();
          assertThat(rank.world()).isSameAs(world);
          try (Window window = world.newWindow()) {
            Region own = window.attach(Slice.of(new int[1]));
            try (Window.Lock lock = window.lock(world.rank())) {
              window.put(Slice.of(new int[1]), own, 0);
            }
          }
          Barrier<Integer> barrier = world.newBarrier(1, 0, Integer::sum);
          if (rank.id() == 0) {
            UserEvent<String> done = world.newEvent();
            world.submit(
                1,
                there -> {
                  barrier.arrive(0, 7);
                  done.trigger("done");
                  return null;
                });
            Event.all(List.of(done)).await();
            assertThat(done.await()).isEqualTo("done");
          }
          assertThat(barrier.result(0).await()).isEqualTo(7);
        });
  }

  @Test
  void aFaultThatNeverHappensFailsTheClose() {
    MusterTestKit kit = MusterTestKit.builder().ranksPerJvm(2).start();
    kit.kill(1).before(1, "allreduce", 1);
    kit.kill(7).after(0, "allReduce", 1);
    kit.run(rank -> rank.world().allReduce(1, Op.SUM));

    assertThatThrownBy(kit::close)
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll(
            "kit.kill(1).before(1, \"allreduce\", 1); never fired",
            "{allReduce=1}",
            "no live rank has the id 7");
    kit.close();
  }

  @MusterTest(jvms = 2)
  void aFaultThatMakesNoSenseIsRefused(MusterTestKit kit) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kit.pause(2))
        .withMessageContaining("no JVM 2");
    assertThatIllegalArgumentException().isThrownBy(() -> kit.partition(Set.of(0, 1)));
    assertThatIllegalArgumentException().isThrownBy(() -> kit.delay(1, 1, Duration.ZERO));
    assertThatIllegalArgumentException().isThrownBy(() -> kit.kill(0).before(0, "send", 0));
    kit.pause(1).now();
    kit.killJvm(1).now();
    assertThatIllegalStateException().isThrownBy(kit.killJvm(1)::now);
    assertThatIllegalStateException().isThrownBy(kit.kill(1)::now);
    assertThat(kit.call(Rank::id)).containsExactly(0);
  }

  @MusterTest(jvms = 2)
  void aJvmThatClosesIsHeardToLeave(MusterTestKit kit) {
    kit.job(1).close();

    assertHears(kit.notices(0), new Notice.Joined(1), new Notice.Left(1));
    kit.run(rank -> assertThat(rank.world().size()).isOne());
  }

  @MusterTest(jvms = 3, ranksPerJvm = 2)
  void jvmsComeBackAfterAKillAPauseAndARollingRestart(MusterTestKit kit) {
    kit.run(rank -> rank.local(String.class, () -> "old"));
    kit.killJvm(0).now();
    kit.restart(0);
    assertThat(kit.call(rank -> rank.local(String.class, () -> "new")))
        .containsExactly("new", "new", "old", "old", "old", "old");
    assertHears(
        kit.notices(2),
        new Notice.Joined(0),
        new Notice.Joined(1),
        new Notice.JvmDied(0),
        new Notice.Joined(0));

    kit.pause(1).now();
    kit.restart(1);
    kit.restart(2);
    assertThat(kit.call(rank -> rank.local(String.class, () -> "new")))
        .hasSize(6)
        .containsOnly("new");
    kit.run(
        rank ->
            assertThat(rank.world().allGatherObject(rank.id())).containsExactly(0, 1, 2, 3, 4, 5));
  }

  @MusterTest(jvms = 3)
  void theLoserOfAPartitionComesBack(MusterTestKit kit) {
    kit.partition(Set.of(2)).now();
    kit.restart(2);
    assertThat(kit.call(Rank::id)).containsExactly(0, 1, 2);
  }
}
