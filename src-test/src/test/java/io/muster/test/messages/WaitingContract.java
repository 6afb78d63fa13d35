package io.muster.test.messages;

import static io.muster.Communicator.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Event;
import io.muster.Slice;
import io.muster.Status;
import io.muster.WaitInterruptedException;
import io.muster.WaitTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** When a call waits, and how a wait is given up. */
interface WaitingContract extends Contract {
  @Test
  default void sendsUpToTheEagerLimitDoNotWaitWhileTheBudgetLasts() {
    // A message is charged 256 bytes beside its data.
    int fitting = (4 << 20) / (EAGER_BYTES + 256);
    between(
        world -> {
          Event<Void> overTheLimit = world.sendAsync(Slice.of(new byte[EAGER_BYTES + 1]), 1, 1);
          for (int i = 0; i < fitting; i++) {
            world.send(Slice.of(Contract.filled(EAGER_BYTES / 4, i)), 1, 0);
          }
          Event<Void> overTheBudget =
              world.sendAsync(Slice.of(Contract.filled(EAGER_BYTES / 4, fitting)), 1, 0);
          world.sendReceive(Contract.ints(), 1, Contract.ints(), 1, 2);
          assertThat(overTheLimit.isDone()).isFalse();
          assertThat(overTheBudget.isDone()).isFalse();
          world.send(Contract.ints(), 1, 3);
          Event.all(overTheLimit, overTheBudget).await();
        },
        world -> {
          world.receive(Contract.ints(), 0, 2);
          world.send(Contract.ints(), 0, 2);
          world.receive(Contract.ints(), 0, 3);
          int[] into = new int[EAGER_BYTES / 4];
          for (int i = 0; i <= fitting; i++) {
            world.receive(Slice.of(into), 0, 0);
            assertThat(into).isEqualTo(Contract.filled(into.length, i));
          }
          world.receive(Slice.of(new byte[EAGER_BYTES + 1]), 0, 1);
        });
  }

  @Test
  default void aTransferAdvancesWhileNeitherRankWaitsForIt() {
    int[] into = new int[10 * LARGE];
    CountDownLatch done = new CountDownLatch(2);
    Part idle = world -> done.await();
    between(
        world -> {
          Event<Void> sent = world.sendAsync(Slice.of(Contract.filled(into.length, 4)), 1, 0);
          assertThat(sent.toFuture().thenRun(done::countDown)).isNotCancelled();
          idle.play(world);
        },
        world -> {
          Event<Status> received = world.receiveAsync(Slice.of(into), 0, 0);
          assertThat(received.toFuture().thenRun(done::countDown)).isNotCancelled();
          idle.play(world);
        });
    assertThat(into).isEqualTo(Contract.filled(into.length, 4));
  }

  @Test
  default void aTimeOutLeavesAReceivePendingAndACancelledOneConsumesNothing() {
    between(
        world -> {
          Contract.receiveInt(world, 1, 0);
          world.send(Contract.ints(5), 1, 1);
        },
        world -> {
          int[] into = new int[2];
          Event<Status> cancelled = world.receiveAsync(Slice.of(into, 0, 1), 0, 1);
          Event<Status> kept = world.receiveAsync(Slice.of(into, 1, 1), 0, 1);
          assertThatThrownBy(() -> kept.await(Duration.ofMillis(1)))
              .isInstanceOf(WaitTimeoutException.class);
          assertThat(cancelled.cancel()).isTrue();
          assertThat(cancelled.cancel()).isFalse();
          assertThatThrownBy(cancelled::await).isInstanceOf(CancellationException.class);
          assertThat(world.probeAsync(0, 1).cancel()).isTrue();
          world.send(Contract.ints(0), 0, 0);
          kept.await();
          assertThat(kept.cancel()).isFalse();
          assertThat(into).containsExactly(0, 5);
        });
  }

  @Test
  default void aCancelRacingWithItsReceiveDeliversTheMessageOrNothing() {
    int rounds = 30;
    List<Integer> delivered = new ArrayList<>();
    List<Integer> received = new ArrayList<>();
    between(
        world -> {
          Event<Void> unwanted = world.sendAsync(Slice.of(Contract.filled(LARGE, -1)), 1, 1);
          assertThat(unwanted.cancel()).isTrue();
          world.send(Contract.ints(), 1, 0);
          for (int i = 0; i < rounds; i++) {
            int[] data = Contract.filled(LARGE, i);
            Event<Void> send = world.sendAsync(Slice.of(data), 1, 1);
            if (!send.cancel()) {
              // Too late to cancel, so it goes on, and has the buffer until it is done.
              send.await();
              delivered.add(i);
            }
            Arrays.fill(data, -2);
          }
          world.send(Contract.ints(), 1, 1);
        },
        world -> {
          int[] into = new int[LARGE];
          world.receive(Contract.ints(), 0, 0);
          while (world.receive(Slice.of(into), 0, 1).length() > 0) {
            assertThat(into).isEqualTo(Contract.filled(LARGE, into[0]));
            received.add(into[0]);
          }
        });
    assertThat(received).isEqualTo(delivered);
  }

  @Test
  default void anInterruptCancelsABlockingCallAndKeepsTheFlag() {
    between(
        world -> {
          int[] into = new int[1];
          Threads.interruptWhen(() -> job().job(0).counters().pendingReceives() > 0);
          assertInterrupted(() -> world.receive(Slice.of(into), 1, 1));
          Thread.currentThread().interrupt();
          assertInterrupted(() -> world.send(Slice.of(new int[LARGE]), 1, 1));
          Thread.currentThread().interrupt();
          assertInterrupted(
              () -> world.sendReceive(Slice.of(new int[LARGE]), 1, Slice.of(into), 1, 1));
          Event<Status> pending = world.probeAsync(1, 1);
          Thread.currentThread().interrupt();
          assertInterrupted(pending::await);

          world.send(Contract.ints(0), 1, 0);
          assertThat(pending.await()).isEqualTo(new Status(1, 1, 1));
          assertThat(Contract.receiveInt(world, 1, 1)).isEqualTo(5);
          assertThat(into).containsExactly(0);
        },
        world -> {
          Contract.receiveInt(world, 0, 0);
          assertThat(world.tryProbe(0, ANY_TAG)).isEmpty();
          world.send(Contract.ints(5), 0, 1);
        });
  }

  private static void assertInterrupted(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(WaitInterruptedException.class);
    assertThat(Thread.interrupted()).isTrue();
  }
}
