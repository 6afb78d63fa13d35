package io.muster;

import io.muster.runtime.event.Joins;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The outcome of an asynchronous call. The operation advances whether or not anyone waits for it.
 * Its buffers are free once the event is done, whether it has succeeded, failed or been cancelled.
 * Thread-safe. Only the two {@code await} methods throw what the operation failed with.
 *
 * <p>If user code or a wrong argument fails an event that nobody ever awaits, cancels or depends
 * on, the run fails with that cause when it ends.
 *
 * @param <T> the value
 */
public interface Event<T> {
  /**
   * Local: waits until the event is done and returns its value. The operation's buffers are then
   * free, also if it failed.
   *
   * @throws TaskFailedException if user code threw; the cause is what it threw
   * @throws WaitInterruptedException if interrupted; the operation stays pending, and its buffers
   *     in use
   * @throws java.util.concurrent.CancellationException if it, or one it depends on, was cancelled
   * @throws RuntimeException what Muster failed the operation with, as the call that started it
   *     describes
   */
  T await();

  /**
   * Local: waits as {@link #await()} does, up to a limit.
   *
   * @throws WaitTimeoutException at the limit; the operation stays pending, and its buffers in use
   */
  T await(Duration timeout);

  /** Local: tells whether the event has succeeded, failed or been cancelled. Does not wait. */
  boolean isDone();

  /**
   * Local: cancels a send, receive or probe that has not matched, a task that has not started, or
   * an event made by {@link #map}, {@link #all} or {@link #any}. The inputs of such an event are
   * not cancelled. Nothing else can be cancelled. For a send or a task that has left this rank, it
   * may wait for the target's answer, and an interrupt does not end that wait.
   *
   * @return whether this call cancelled it; if so, the buffers of a send or a receive are free
   */
  boolean cancel();

  /**
   * Local: does what {@link #cancel()} does, and with {@code interrupt} also cancels a task that
   * has started. That task's event fails at once, without a wait for its rank, and its thread is
   * interrupted. The task ends when its code heeds the interrupt, and the run waits for that.
   *
   * @return whether this call cancelled the event; the task may have run, in part or in full
   */
  boolean cancel(boolean interrupt);

  /**
   * Local: returns an event for a function of this one's value. The function runs on a background
   * worker, or on the caller if this event is done already, and does not run if this event fails.
   * If it throws, the new event fails with {@link TaskFailedException}, or with a {@link
   * MusterException} as it is.
   */
  <U> Event<U> map(Function<? super T, ? extends U> f);

  /**
   * Local: returns a future that completes with this event, on a background worker unless the event
   * is done already. Completing or cancelling the future does not affect the event.
   */
  CompletableFuture<T> toFuture();

  /**
   * Local: returns an event that waits for every input, and then succeeds if all did. Otherwise it
   * fails with the failure of the first failed input in the collection's order.
   *
   * @throws IllegalArgumentException if an input was not made by Muster
   */
  static Event<Void> all(Collection<? extends Event<?>> events) {
    return Joins.all(events);
  }

  /** Local: does what {@link #all(Collection)} does. */
  static Event<Void> all(Event<?>... events) {
    return all(List.of(events));
  }

  /**
   * Local: returns an event for the index of the first input that is done, even if that one failed.
   *
   * @throws IllegalArgumentException if the list is empty, or an input was not made by Muster
   */
  static Event<Integer> any(List<? extends Event<?>> events) {
    return Joins.any(events);
  }
}
