package io.muster.test.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.RankFailedException;
import io.muster.Region;
import io.muster.Slice;
import io.muster.Window;
import io.muster.testkit.MusterTest;
import io.muster.testkit.MusterTestKit;
import io.muster.testkit.Notice;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.junit.jupiter.api.Test;

/** The five faults of {@code docs/faults.md}, each as a scenario on the public API. */
class FiveFaultsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @MusterTest(jvms = 2)
  void theTransportStopsLastAndAThreadThatOutlivesTheJobIsRefused(MusterTestKit kit) {
    TestProbe<Notice> notices = kit.notices(0);
    CompletableFuture<RuntimeException> refusal = new CompletableFuture<>();
    kit.run(
        rank -> {
          Communicator world = rank.world();
          if (rank.id() == 0) {
            Thread stray =
                new Thread(
                    () -> {
                      try {
                        while (true) {
                          world.send(Slice.of(new byte[1024]), 1, 0);
                        }
                      } catch (RuntimeException e) {
                        refusal.complete(e);
                      }
                    });
            stray.start();
          } else {
            world.receive(Slice.of(new byte[1024]), 0, 0);
          }
          world.barrier();
        });

    kit.close();

    assertThat(refusal.join()).isInstanceOf(IllegalStateException.class);
    notices.expectMessage(PATIENCE, new Notice.Joined(1));
    for (String layer : List.of("ranks", "workers", "barriers", "membership", "transport")) {
      notices.expectMessage(PATIENCE, new Notice.LayerStopped(layer));
    }
  }

  @MusterTest(jvms = 2)
  void aGetThatIsOvertakenByADetachFailsAndTheWindowStillCloses(MusterTestKit kit) {
    CountDownLatch asked = new CountDownLatch(1);
    kit.delay(1, 0, Duration.ofHours(1)).before(1, "get", 2);

    kit.run(
        rank -> {
          try (Window window = rank.world().newWindow()) {
            Region region =
                rank.world().broadcastObject(window.attach(Slice.of(new int[] {42})), 0);
            if (rank.id() == 0) {
              asked.await();
              window.detach(region);
              kit.heal();
            } else {
              int[] value = new int[1];
              window.get(region, 0, Slice.of(value)).await();
              assertThat(value).containsExactly(42);
              Event<Void> late = window.get(region, 0, Slice.of(value));
              asked.countDown();
              assertThatIllegalStateException()
                  .isThrownBy(late::await)
                  .withMessageContaining("detached");
            }
          }
        });
  }

  @MusterTest(jvms = 2, ranksPerJvm = 2)
  void collectivesWithEverNewLayoutsLeaveNoneOfThemBehind(MusterTestKit kit) {
    Queue<WeakReference<Object>> used = new ConcurrentLinkedQueue<>();

    kit.run(
        rank -> {
          Communicator world = rank.world();
          for (int stride = 1; stride <= 500; stride++) {
            int[] all = new int[4 * stride];
            Slice layout = Slice.of(all).strided(4, 1, stride);
            world.allGather(Slice.of(new int[] {world.rank()}), layout);
            assertThat(all[3 * stride]).isEqualTo(3);
            used.add(new WeakReference<>(all));
          }
          world.barrier();
          if (rank.id() == 0) {
            System.gc();
            // A rank's frame may still hold its last array.
            assertThat(used.stream().filter(array -> array.get() != null).count())
                .isLessThanOrEqualTo(8);
          }
          world.barrier();
        });
  }

  @MusterTest(jvms = 3)
  void aNewcomerIsNotFailedByTheDeathThatItReplaces(MusterTestKit kit) {
    kit.killJvm(2).before(2, "barrier", 1);
    kit.delay(1, 0, Duration.ofMillis(20)).before(1, "repair", 1);
    Map<Integer, Boolean> spawned = new ConcurrentHashMap<>();

    kit.run(
        rank -> {
          Communicator world = rank.world();
          if (!rank.isSpawned()) {
            assertThatThrownBy(world::barrier).isInstanceOf(RankFailedException.class);
            world = world.repair();
          }
          assertThat(world.failedRanks()).isEmpty();
          assertThat(world.allReduce(1, Op.SUM)).isEqualTo(3);
          spawned.put(rank.id(), rank.isSpawned());
        });

    assertThat(spawned).isEqualTo(Map.of(0, false, 1, false, 2, true));
  }

  @Test
  void aBacklogOfBarrierResultsLargerThanAFrameArrivesWhole() {
    int backlog = 343;
    try (MusterTestKit kit =
        MusterTestKit.builder()
            .jvms(3)
            .ranksPerJvm(2)
            .configure(each -> each.set("muster.frame-bytes", "256"))
            .start()) {
      kit.run(
          rank -> {
            Barrier<Long> barrier = rank.world().newBarrier(6, 0L, Long::sum);
            List<Event<Long>> results =
                LongStream.range(0, backlog).mapToObj(barrier::result).toList();
            // Generation 0 comes last, so that one arrival releases them all.
            for (long generation = backlog - 1L; generation >= 0; generation--) {
              barrier.arrive(generation, generation * rank.id());
            }
            assertThat(results.stream().map(Event::await).toList())
                .isEqualTo(
                    LongStream.range(0, backlog)
                        .map(generation -> 15 * generation)
                        .boxed()
                        .toList());
          });
    }
  }
}
