package io.muster.test.containment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.MusterException;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.Status;
import io.muster.WaitInterruptedException;
import io.muster.test.LocalJob;
import io.muster.test.messages.Threads;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Rank 0 is interrupted in a send while rank 1 is paused, which it stays until the send ends. */
class InterruptedSendTest {
  private static final int LARGE = 4 << 20;

  @AutoClose private static final LocalJob JOB = LocalJob.start(LocalJob.Link.SHARED_MEMORY, 1, 1);

  private final Pause pause = new Pause();
  private final CountDownLatch linked = new CountDownLatch(1);

  @Test
  void aLargeSendThrowsAndTheReceiveThatAwaitedItGetsTheNextMessage() {
    JOB.run(
        rank -> {
          Communicator world = meet(rank);
          if (rank.id() == 0) {
            pause.awaitBegun();
            sendLargeInVain(world);
            world.send(Slice.of(new byte[] {7}), 1, 0);
          } else {
            byte[] into = new byte[LARGE];
            Event<Status> receive = world.receiveAsync(Slice.of(into), 0, 0);
            pause.begin(rank);
            assertThat(receive.await().length()).isOne();
            assertThat(Arrays.copyOf(into, 2)).containsExactly(7, 0);
          }
        });
  }

  @Test
  void aReceiveThatHadBegunToGetTheDataFailsAndSaysWhy() {
    JOB.run(
        rank -> {
          Communicator world = meet(rank);
          if (rank.id() == 0) {
            sendLargeInVain(world);
            world.send(Slice.of(new byte[] {7}), 1, 0);
          } else {
            world.probe(0, 0);
            Event<Status> receive =
                pause.beginAfter(rank, () -> world.receiveAsync(Slice.of(new byte[LARGE]), 0, 0));
            assertThatThrownBy(receive::await)
                .isInstanceOf(MusterException.class)
                .hasMessageContaining("rank 0 was interrupted, and withdrew the message");
            assertThat(world.receive(Slice.of(new byte[LARGE]), 0, 0).length()).isOne();
          }
        });
  }

  @Test
  void aSmallSendThatHasBegunToLeaveCompletesFromACopy() {
    JOB.run(
        rank -> {
          Communicator world = meet(rank);
          byte[] data = new byte[60_000];
          if (rank.id() == 0) {
            pause.awaitBegun();
            interruptInSend();
            // The last is more than the link holds.
            for (int i = 1; i <= 18; i++) {
              Arrays.fill(data, (byte) i);
              world.send(Slice.of(data), 1, 0);
            }
            Arrays.fill(data, (byte) 0);
            pause.end();
            assertThat(Thread.interrupted()).isTrue();
          } else {
            pause.begin(rank);
            for (int i = 1; i <= 18; i++) {
              world.receive(Slice.of(data), 0, 0);
              assertThat(data).containsOnly(i);
            }
          }
        });
  }

  private Communicator meet(Rank rank) throws InterruptedException {
    rank.world().barrier();
    if (rank.id() == 0) {
      linked.countDown();
    }
    linked.await();
    return rank.world();
  }

  private void sendLargeInVain(Communicator world) {
    byte[] data = new byte[LARGE];
    Arrays.fill(data, (byte) 1);
    interruptInSend();
    try {
      assertThatThrownBy(() -> world.send(Slice.of(data), 1, 0))
          .isInstanceOf(WaitInterruptedException.class);
      assertThat(Thread.interrupted()).isTrue();
    } finally {
      pause.end();
    }
  }

  private void interruptInSend() {
    Threads.interruptWhen(
        () -> pause.hasBegun() && JOB.node(0).report().toString().contains("send("));
  }
}
