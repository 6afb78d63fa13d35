package io.muster.test.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Op;
import io.muster.TaskFailedException;
import io.muster.UserEvent;
import io.muster.WaitInterruptedException;
import io.muster.WaitTimeoutException;
import io.muster.test.FrameScenarios;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class EventTest extends FrameScenarios {
  /** Returns an event of rank 0 to every rank. */
  private static <T> UserEvent<T> shared(Communicator world) {
    UserEvent<T> own = world.rank() == 0 ? world.newEvent() : null;
    UserEvent<T> copy = world.broadcastObject(own, 0);
    return own != null ? own : copy;
  }

  @Test
  void aUserEventIsTriggeredAndAwaitedFromAnyMember() {
    job.run(
        rank -> {
          UserEvent<byte[]> event = shared(rank.world());
          if (rank.id() == 6) {
            event.trigger(noise(1, 20_000));
          }
          assertThat(event.await()).isEqualTo(noise(1, 20_000));
        });
  }

  @Test
  void ofEightTriggersOneWinsAndTheOthersGetAClearError() {
    job.run(
        rank -> {
          UserEvent<Integer> event = shared(rank.world());
          boolean won = true;
          try {
            event.trigger(rank.id());
          } catch (IllegalStateException second) {
            assertThat(second).hasMessageContaining("triggered before");
            won = false;
          }
          assertThat(event.await() == rank.id()).isEqualTo(won);
          assertThat(rank.world().allReduce(won ? 1 : 0, Op.SUM)).isEqualTo(1);
        });
  }

  @Test
  void aFailedUserEventCarriesItsWholeCauseEverywhere() {
    job.run(
        rank -> {
          UserEvent<Void> event = shared(rank.world());
          if (rank.id() == 6) {
            event.fail(new IOException(longText()));
          }
          assertThatThrownBy(event::await)
              .isInstanceOf(TaskFailedException.class)
              .cause()
              .isInstanceOf(IOException.class)
              .hasMessage(longText());
        });
  }

  @Test
  void onlyItsCreatorClosesAUserEventAndThatEndsEveryWait() {
    job.run(
        rank -> {
          UserEvent<Void> event = shared(rank.world());
          if (rank.id() != 0) {
            event.close();
          }
          assertThatThrownBy(() -> event.await(Duration.ofMillis(5)))
              .isInstanceOf(WaitTimeoutException.class);
          rank.world().barrier();
          event.close();
          assertThatIllegalStateException()
              .isThrownBy(event::await)
              .withMessageContaining("closed");
          assertThatIllegalStateException().isThrownBy(() -> event.trigger(null));
        });
  }

  @Test
  void aRankThatHasTriggeredAnEventFindsItDoneEvenAfterItsClose() {
    job.run(
        rank -> {
          UserEvent<String> event = shared(rank.world());
          if (rank.id() == 6) {
            event.trigger("mine");
          } else if (rank.id() == 0) {
            event.await();
            event.close();
          }
          rank.world().barrier();
          if (rank.id() == 6) {
            assertThat(event.isDone()).isTrue();
            assertThat(event.await()).isEqualTo("mine");
          }
        });
  }

  @Test
  void allWaitsForEveryInputAndThenReportsTheFirstFailure() {
    job.run(
        rank -> {
          UserEvent<Void> first = rank.world().newEvent();
          UserEvent<Void> second = rank.world().newEvent();
          UserEvent<Void> third = rank.world().newEvent();
          Event<Void> all = Event.all(first, second, third);
          second.fail(new IOException("second"));
          third.fail(new IOException("third"));
          assertThat(all.isDone()).isFalse();
          first.trigger(null);
          assertThatThrownBy(all::await).hasRootCauseMessage("second");
          assertThat(Event.all(List.of()).isDone()).isTrue();
        });
  }

  @Test
  void anyGivesTheIndexOfTheFirstInputThatIsDoneEvenIfItFailed() {
    job.run(
        rank -> {
          UserEvent<Void> remote = shared(rank.world());
          Event<Integer> any = Event.any(List.of(rank.world().newEvent(), remote));
          if (rank.id() == 7) {
            remote.fail(new IOException());
          }
          assertThat(any.await()).isEqualTo(1);
          assertThatIllegalArgumentException().isThrownBy(() -> Event.any(List.of()));
        });
  }

  @Test
  void mapAndToFutureCarryValuesAndFailures() {
    job.run(
        rank -> {
          UserEvent<Integer> input = rank.world().newEvent();
          CompletableFuture<Integer> doubled = input.map(value -> 2 * value).toFuture();
          Event<Integer> broken = input.map(value -> value / (value - 21));
          CompletableFuture<Integer> failed = broken.toFuture();
          assertThat(input.toFuture().cancel(true)).isTrue();
          input.trigger(21);
          assertThat(doubled.get()).isEqualTo(42);
          assertThatThrownBy(broken::await)
              .isInstanceOf(TaskFailedException.class)
              .hasCauseInstanceOf(ArithmeticException.class);
          assertThatThrownBy(failed::get).hasCauseInstanceOf(TaskFailedException.class);
          assertThat(input.map(value -> value + 1).isDone()).isTrue();
        });
  }

  @Test
  void aTimeOutAnInterruptAndACancelledDependentLeaveAnEventPending() {
    job.run(
        rank -> {
          UserEvent<String> event = rank.world().newEvent();
          assertThatThrownBy(() -> event.await(Duration.ofMillis(-1)))
              .isInstanceOf(WaitTimeoutException.class);
          Thread.currentThread().interrupt();
          assertThatThrownBy(event::await).isInstanceOf(WaitInterruptedException.class);
          assertThat(Thread.interrupted()).isTrue();
          Event<Integer> dependent = event.map(String::length);
          assertThat(dependent.cancel()).isTrue();
          event.trigger("still there");
          assertThat(event.await(Duration.ofSeconds(Long.MAX_VALUE))).isEqualTo("still there");
          assertThatThrownBy(dependent::await).isInstanceOf(CancellationException.class);
        });
  }
}
