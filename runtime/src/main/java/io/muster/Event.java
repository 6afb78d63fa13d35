package io.muster;

import io.muster.runtime.event.Joins;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The outcome of an asynchronous call. The operation advances whether or not anyone waits for it.
 * Its buffers are free once the event is done, be it by success, failure or cancellation. Every
 * method is local and thread-safe.
 *
 * @param <T> the value
 */
public interface Event<T> {
  /**
   * Waits until the event is done and returns its value. An interrupt leaves the operation pending.
   *
   * @throws TaskFailedException if user code threw; the cause is what it threw
   * @throws MusterException if Muster failed the operation
   * @throws java.util.concurrent.CancellationException if it, or one it depends on, was cancelled
   */
  T await();

  /**
   * Waits as {@link #await()} does, up to a limit.
   *
   * @throws WaitTimeoutException at the limit; the operation stays pending
   */
  T await(Duration timeout);

  /** Tells whether the event has succeeded, failed or been cancelled. Does not wait. */
  boolean isDone();

  /**
   * Cancels a send or a receive that has not matched, a task that has not started, or an event made
   * by {@link #map}, {@link #all} or {@link #any}, whose inputs go on. Collectives and window
   * operations cannot be cancelled. For a task that has left this rank, asks its target and waits
   * for the answer.
   *
   * @return whether this call cancelled it
   */
  boolean cancel();

  /**
   * Returns an event for a function of this one's value. The function runs on a background worker,
   * or on the caller if this event is done already, and does not run if this event fails.
   */
  <U> Event<U> map(Function<? super T, ? extends U> f);

  /**
   * Returns a future that completes with this event, on a background worker. Completing or
   * cancelling the future does not affect the event.
   */
  CompletableFuture<T> toFuture();

  /** Returns an event that waits for every input, then reports the first that failed, if any. */
  static Event<Void> all(Collection<? extends Event<?>> events) {
    return Joins.all(events);
  }

  /** Does what {@link #all(Collection)} does. */
  static Event<Void> all(Event<?>... events) {
    return all(List.of(events));
  }

  /**
   * Returns an event for the index of the first input that is done, even if that one failed.
   *
   * @throws IllegalArgumentException if the list is empty
   */
  static Event<Integer> any(List<? extends Event<?>> events) {
    return Joins.any(events);
  }
}
