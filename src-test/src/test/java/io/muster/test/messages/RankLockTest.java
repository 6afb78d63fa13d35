package io.muster.test.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.runtime.event.Driver;
import io.muster.runtime.facade.RankFacade;
import io.muster.test.LocalJob;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The ranks of one JVM each have a lock of their own. */
class RankLockTest {
  private static final int LARGE = 50_000;

  private static Driver driverOf(Rank rank) {
    return ((RankFacade) rank).rankRun().driver();
  }

  @Test
  void twoRanksExchangeAndFinishCollectivesWhileAThirdHoldsItsLock() {
    CyclicBarrier held = new CyclicBarrier(3);
    CountDownLatch done = new CountDownLatch(2);
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, 3)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            Communicator pair = world.split(world.rank() / 2, 0);
            world.barrier();
            if (world.rank() == 2) {
              driverOf(rank).lockOwn();
              try {
                held.await();
                done.await();
              } finally {
                driverOf(rank).unlock();
              }
              assertThat(world.receiveObject(String.class, 0, 0).value()).isEqualTo("meanwhile");
              return;
            }
            held.await();
            if (world.rank() == 0) {
              world.sendObject("meanwhile", 2, 0);
              // Past a tick of the JVM, and long enough for the other to fall asleep.
              Thread.sleep(600);
            }
            exchange(pair);
            done.countDown();
          });
    }
  }

  private static void exchange(Communicator pair) {
    int peer = 1 - pair.rank();
    for (int length : new int[] {1, 1000, LARGE}) {
      long[] out = new long[length];
      long[] in = new long[length];
      Arrays.fill(out, pair.rank() + 1);
      pair.sendReceive(Slice.of(out), peer, Slice.of(in), peer, 0);
      assertThat(in).containsOnly(peer + 1L);
      pair.allReduceAsync(Slice.of(out), Op.SUM).await();
      assertThat(out).containsOnly(3L);
      pair.barrier();
    }
  }

  @Test
  void operationsAdvanceWhileTheirRankComputes() {
    CountDownLatch received = new CountDownLatch(1);
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, 2)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            long[] values = new long[LARGE];
            if (world.rank() == 0) {
              Arrays.fill(values, 7);
              Event<?> sent = world.sendAsync(Slice.of(values), 1, 0);
              Event<?> summed = world.allReduceAsync(Slice.of(new long[LARGE]), Op.SUM);
              received.await();
              Event.all(sent, summed).await();
            } else {
              world.receive(Slice.of(values), 0, 0);
              assertThat(values).containsOnly(7L);
              world.allReduce(Slice.of(values), Op.SUM);
              received.countDown();
            }
          });
    }
  }

  /** More than a rank's ring holds, from senders in its own JVM and in another. */
  @ParameterizedTest
  @EnumSource(names = {"IN_JVM", "SHARED_MEMORY"})
  void aFloodOfAllSizesArrivesWholeAndInOrder(LocalJob.Link link) {
    int messages = 300;
    try (LocalJob job = LocalJob.start(link, 3, 2)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            List<Event<?>> sends = new ArrayList<>();
            Random sizes = new Random(world.rank());
            for (int i = 0; i < messages; i++) {
              int[] data = new int[1 << sizes.nextInt(16)];
              Arrays.fill(data, i);
              sends.add(world.sendAsync(Slice.of(data), i % world.size(), 0));
            }
            int[] next = new int[world.size()];
            Arrays.fill(next, world.rank());
            for (int i = 0; i < messages; i++) {
              var message = world.receiveArray(int[].class, Communicator.ANY_SOURCE, 0);
              assertThat(Arrays.stream(message.value()).distinct())
                  .containsExactly(next[message.source()]);
              next[message.source()] += world.size();
            }
            Event.all(sends).await();
          });
    }
  }
}
