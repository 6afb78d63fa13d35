package io.muster.runtime.facade;

import io.muster.Communicator;
import io.muster.Event;
import io.muster.Status;
import io.muster.runtime.codec.Handle;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The point-to-point calls that the module {@code mpi} needs beyond the public API. MPI matches a
 * message whatever its type and length are, and lets a probe tell its size in bytes. These calls
 * also take spans, which unlike slices can have the type {@link ElementType#OBJECT}. Otherwise each
 * behaves as its namesake in {@link Communicator}.
 */
public interface SpanCalls {
  /**
   * What a receive or a probe matched.
   *
   * @param overflow a new array with the message's elements if they did not fit the receive, and
   *     otherwise null
   */
  record Match(Status status, ElementType type, @Nullable Object overflow) {}

  static SpanCalls of(Communicator communicator) {
    return communicator instanceof CommunicatorFacade facade
        ? facade.messages
        : ((CommunicatorFacade) ((Handle) communicator).original()).messages;
  }

  void send(Span data, int to, int tag);

  Event<Void> sendAsync(Span data, int to, int tag);

  Event<Void> sendSynchronousAsync(Span data, int to, int tag);

  Status receive(Span into, int from, int tag);

  /** Returns what a receive would match now, or null. The source must not be the null rank. */
  @Nullable Match peek(int from, int tag);

  /**
   * Starts a receive that also takes a message of another type, or one that is too long.
   *
   * @param finish makes the event's value. It runs under the lock as soon as the data has come, so
   *     it must not throw, wait or run user code.
   */
  <T> Event<T> receiveAnyAsync(Span into, int from, int tag, Function<Match, T> finish);
}
