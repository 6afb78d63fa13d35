package io.muster.test.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.test.FrameScenarios;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A run ends when nothing is left to do anywhere, not when its programs have returned. */
class AgreedEndTest extends FrameScenarios {
  private static final AtomicInteger DONE = new AtomicInteger();

  @BeforeEach
  void forgetEarlierRuns() {
    DONE.set(0);
  }

  @Test
  void tasksThatNobodyAwaitsFinishBeforeTheRunEnds() {
    job.run(rank -> spread(rank, 5));
    assertThat(DONE).hasValue(8 * 63);
  }

  private static int spread(Rank rank, int levels) {
    for (int child = 1; child <= 2 && levels > 0; child++) {
      rank.world().submit((rank.id() + 3 * child) % 8, there -> spread(there, levels - 1));
    }
    return DONE.incrementAndGet();
  }

  /** While the task is on its way, every rank looks idle. */
  @Test
  void aLoneTaskThatHopsBetweenNodesHoldsTheRunOpen() {
    job.run(
        rank -> {
          if (rank.id() == 0) {
            hop(rank, noise(0, 5000), 50);
          }
        });
    assertThat(DONE).hasValue(51);
  }

  private static int hop(Rank rank, byte[] luggage, int left) {
    if (left > 0) {
      rank.world().submit(7 - rank.id(), there -> hop(there, luggage, left - 1));
    }
    return DONE.incrementAndGet();
  }

  @Test
  void deferredArrivalsReducersAndCallbacksFinishBeforeTheRunEnds() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          Barrier<Integer> barrier = world.newBarrier(8, 0, Integer::sum);
          barrier.arrive(0, 1, world.submit(7 - rank.id(), Rank::id).map(id -> id));
          Event<Integer> sum = barrier.result(0);
          world.submit(7 - rank.id(), there -> sum.await()).map(DONE::addAndGet);
        });
    assertThat(DONE).hasValue(64);
  }

  @Test
  void whatCanNeverCompleteFailsAtTheEndAndHandlesRefuseAfterwards() {
    List<CompletableFuture<?>> deadlocked = new CopyOnWriteArrayList<>();
    List<Communicator> worlds = new CopyOnWriteArrayList<>();
    job.run(
        rank -> {
          Communicator world = rank.world();
          worlds.add(world);
          deadlocked.add(world.newBarrier(8).result(0).toFuture());
          deadlocked.add(world.receiveAsync(Slice.of(new int[1]), 0, 0).toFuture());
          deadlocked.add(
              world.submit(0, there -> DONE.incrementAndGet(), world.newEvent()).toFuture());
        });
    assertThat(deadlocked)
        .hasSize(24)
        .allSatisfy(
            future ->
                assertThatThrownBy(future::get).hasCauseInstanceOf(IllegalStateException.class));
    worlds.forEach(
        world -> assertThatIllegalStateException().isThrownBy(() -> world.submit(0, Rank::id)));
    assertThat(DONE).hasValue(0);
  }
}
