package io.muster.test.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.MusterException;
import io.muster.Rank;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.TaskFailedException;
import io.muster.UserEvent;
import io.muster.WaitTimeoutException;
import io.muster.test.FrameScenarios;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TaskTest extends FrameScenarios {
  /** Static, because what a task captures is copied. */
  private static final AtomicInteger BODIES = new AtomicInteger();

  @BeforeEach
  void forgetEarlierBodies() {
    BODIES.set(0);
  }

  @Test
  void aTaskRunsOnItsTargetInTheCommunicatorItWasSubmittedOn() {
    job.run(
        rank -> {
          Communicator odd = rank.world().split(rank.id() % 2, -rank.id());
          for (int target = 0; target < 4; target++) {
            Event<List<Integer>> seen =
                odd.submit(
                    target,
                    there -> List.of(there.id(), there.world().rank(), there.world().size()));
            assertThat(seen.await()).containsExactly(6 + rank.id() % 2 - 2 * target, target, 4);
          }
        });
  }

  @Test
  void aPlainMusterExceptionComesOutOfATaskAsItIs() {
    job.run(
        rank -> {
          Event<Object> failing =
              rank.world()
                  .submit(
                      7,
                      there -> {
                        throw new MusterException("no heap");
                      });
          assertThatThrownBy(failing::await)
              .isExactlyInstanceOf(MusterException.class)
              .hasMessage("no heap");
        });
  }

  @Test
  void aLargeCaptureAndItsResultTravelAsCopies() {
    job.run(
        rank -> {
          byte[] captured = noise(rank.id(), 100_000);
          Event<byte[]> echo = rank.world().submit((rank.id() + 4) % 8, there -> captured);
          Arrays.fill(captured, (byte) 0);
          assertThat(echo.await()).isEqualTo(noise(rank.id(), 100_000));
        });
  }

  @Test
  void capturedEventsArePreconditionsAndBringTheirValues() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          UserEvent<Integer> input = world.newEvent();
          Event<Integer> mapped = input.map(value -> value + 1);
          Event<byte[]> computed = world.submit(3, there -> noise(1, 10_000));
          Event<Integer> sum =
              world.submit(
                  (rank.id() + 1) % 8,
                  there -> {
                    assertThat(mapped.isDone() && computed.isDone()).isTrue();
                    return mapped.await() + computed.await().length;
                  });
          computed.await();
          assertThat(sum.isDone()).isFalse();
          input.trigger(6);
          assertThat(sum.await()).isEqualTo(10_007);
        });
  }

  @Test
  void aFailureAtTheHeadOfAChainReachesItsEndAndNoBodyRuns() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          Event<Integer> last =
              world.submit(
                  7 - rank.id(),
                  there -> {
                    throw new IOException(longText(), new ArithmeticException("the root"));
                  });
          for (int i = 0; i < 10; i++) {
            Event<Integer> after = world.submit(i % 8, there -> BODIES.incrementAndGet(), last);
            Event<Void> joined = Event.all(after.map(value -> BODIES.incrementAndGet()));
            last = world.submit(i % 8, there -> BODIES.addAndGet(joined.isDone() ? 1 : 2));
          }
          assertThatThrownBy(last::await)
              .isInstanceOf(TaskFailedException.class)
              .hasMessageContaining("a task on rank " + (7 - rank.id()))
              .cause()
              .isInstanceOf(IOException.class)
              .hasMessage(longText())
              .hasRootCauseMessage("the root");
        });
    assertThat(BODIES).hasValue(0);
  }

  @Test
  void aTaskThatThrowsAnErrorHarmsNothingElse() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          int target = 7 - rank.id();
          Event<Integer> deep = world.submit(target, there -> recurse(0));
          Event<Integer> greedy = world.submit(target, there -> new long[Integer.MAX_VALUE].length);
          Event<Boolean> rude =
              world.submit(
                  target,
                  there -> {
                    Thread.currentThread().interrupt();
                    throw new NoClassDefFoundError("missing");
                  });
          assertThatThrownBy(deep::await).hasCauseInstanceOf(StackOverflowError.class);
          assertThatThrownBy(greedy::await).hasCauseInstanceOf(OutOfMemoryError.class);
          assertThatThrownBy(rude::await).hasCauseInstanceOf(NoClassDefFoundError.class);
          assertThat(world.submit(target, there -> Thread.interrupted()).await()).isFalse();
        });
  }

  private static int recurse(int depth) {
    return depth < 0 ? 0 : recurse(depth + 1) + 1;
  }

  @Test
  void mustersOwnExceptionComesThroughATaskAsItIs() {
    job.run(
        rank -> {
          Event<Object> impatient =
              rank.world().submit(5, there -> there.world().newEvent().await(Duration.ZERO));
          assertThatThrownBy(Event.all(impatient.map(String::valueOf))::await)
              .isInstanceOf(WaitTimeoutException.class);
        });
  }

  @Test
  void whatCannotTravelIsRefusedWithTheReason() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.submit(0, there -> world.size()))
              .withMessageContaining("cannot travel");
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.submit(0, there -> rank.id()));
          assertThatIllegalArgumentException().isThrownBy(() -> world.submit(8, Rank::id));
          assertThatThrownBy(world.submit(4, there -> Thread.currentThread())::await)
              .isInstanceOf(TaskFailedException.class)
              .hasMessageContaining("cannot travel");
        });
  }

  @Test
  void cancellingATaskThatAwaitsItsPreconditionCancelsItsDependents() {
    job.run(
        rank -> {
          Communicator world = rank.world();
          UserEvent<Void> go = world.newEvent();
          Event<Integer> first = world.submit(4, there -> BODIES.incrementAndGet(), go);
          Event<Integer> second = world.submit(1, there -> BODIES.incrementAndGet(), first);
          assertThat(first.cancel()).isTrue();
          assertThat(first.cancel()).isFalse();
          go.trigger(null);
          assertThatThrownBy(second::await).isInstanceOf(CancellationException.class);
        });
    assertThat(BODIES).hasValue(0);
  }

  @Test
  void aCancellationThatRacesWithTheWorkerTellsTheTruth() {
    AtomicInteger notCancelled = new AtomicInteger();
    job.run(
        rank -> {
          for (int i = 0; i < 10; i++) {
            Event<Integer> task = rank.world().submit(i % 8, there -> BODIES.incrementAndGet());
            if (task.cancel()) {
              assertThat(task.isDone()).isTrue();
              assertThatThrownBy(task::await).isInstanceOf(CancellationException.class);
            } else {
              assertThat(task.await()).isPositive();
              notCancelled.incrementAndGet();
            }
          }
        });
    assertThat(BODIES).hasValue(notCancelled.get());
  }

  @Test
  void aRevocationFailsTasksThatHaveNotRun() {
    job.run(
        rank -> {
          Communicator copy = rank.world().duplicate();
          Event<Integer> task = copy.submit(3, Rank::id, rank.world().newEvent());
          rank.world().barrier();
          copy.revoke();
          assertThatThrownBy(task::await).isInstanceOf(RevokedException.class);
        });
  }

  @Test
  void threadsThatSendDifferentKindsOfLargeMessageNeverMixFragments() {
    int bytes = 50_000;
    int rounds = 5;
    job.run(
        rank -> {
          Communicator world = rank.world();
          Barrier<byte[]> barrier = world.newBarrier(1, new byte[0], (initial, value) -> value);
          List<FutureTask<Void>> senders = new ArrayList<>();
          for (int i = 0; i < rounds && rank.id() == 7; i++) {
            int round = i;
            byte[] captured = noise(round, bytes);
            for (Runnable kind :
                List.<Runnable>of(
                    () -> world.send(Slice.of(noise(10 + round, bytes)), 0, round),
                    () -> world.sendObject(noise(20 + round, bytes), 0, rounds + round),
                    () -> barrier.arrive(round, noise(30 + round, bytes)),
                    () ->
                        assertThat(world.submit(0, there -> captured).await())
                            .isEqualTo(captured))) {
              senders.add(new FutureTask<>(kind, null));
            }
          }
          senders.forEach(sender -> new Thread(sender).start());
          for (int round = 0; round < rounds && rank.id() == 0; round++) {
            byte[] into = new byte[bytes];
            world.receive(Slice.of(into), 7, round);
            assertThat(into).isEqualTo(noise(10 + round, bytes));
            assertThat(world.receiveObject(byte[].class, 7, rounds + round).value())
                .isEqualTo(noise(20 + round, bytes));
            assertThat(barrier.result(round).await()).isEqualTo(noise(30 + round, bytes));
          }
          for (FutureTask<Void> sender : senders) {
            sender.get();
          }
        });
  }
}
