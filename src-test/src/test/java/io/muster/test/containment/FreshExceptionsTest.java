package io.muster.test.containment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.TaskFailedException;
import io.muster.UserEvent;
import io.muster.Window;
import io.muster.test.LocalJob;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class FreshExceptionsTest {
  @Test
  void everyCallThatAFailureEndsThrowsAnExceptionOfItsOwn() {
    try (LocalJob job = LocalJob.start(LocalJob.Link.IN_JVM, 2)) {
      job.run(
          rank -> {
            Communicator world = rank.world();
            Communicator other = world.duplicate();
            Window window = other.newWindow();
            Barrier<Void> barrier = world.newBarrier(2);
            if (rank.id() == 1) {
              world.receiveObject(String.class, 0, 0);
              rank.crash();
            }
            Event<?> task =
                world.submit(
                    1,
                    there -> {
                      throw new IOException("first");
                    });
            assertThat(fresh(TaskFailedException.class, task::await)).hasRootCauseMessage("first");
            fresh(TaskFailedException.class, task.map(value -> value)::await);
            UserEvent<Void> never = world.newEvent();
            Event<Void> cancelled = Event.all(never);
            cancelled.cancel();
            fresh(CancellationException.class, cancelled::await);
            other.revoke();
            fresh(RevokedException.class, other::barrier);
            fresh(RevokedException.class, window::fence);

            Event<?> receive = world.receiveAsync(Slice.of(new int[1]), 1, 0);
            world.sendObject("crash now", 1, 0);
            assertThat(fresh(RankFailedException.class, receive::await).ranks()).containsExactly(1);
            fresh(RankFailedException.class, world::barrier);
            fresh(RankFailedException.class, () -> world.tryProbe(Communicator.ANY_SOURCE, 0));
            fresh(RankFailedException.class, () -> barrier.result(0).await());
            world.acknowledgeFailures();
          });
    }
  }

  private static <E extends Throwable> E fresh(Class<E> type, ThrowingCallable call) {
    Throwable first = catchThrowable(call);
    first.addSuppressed(new IllegalStateException("the first caller's own"));
    Throwable second = callAgain(call);
    assertThat(second).isExactlyInstanceOf(type).isNotSameAs(first).hasMessage(first.getMessage());
    assertThat(second.getCause()).isSameAs(first.getCause());
    assertThat(second.getSuppressed()).isEmpty();
    assertThat(second.getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("callAgain"));
    assertThat(first.getStackTrace()).noneMatch(frame -> frame.getMethodName().equals("callAgain"));
    return type.cast(second);
  }

  private static Throwable callAgain(ThrowingCallable call) {
    return catchThrowable(call);
  }
}
