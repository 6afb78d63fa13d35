package io.muster;

/**
 * An event that the program itself completes. It can be sent to, awaited on and triggered from any
 * member of its communicator. It lives on the rank that created it, and fails if that rank dies.
 *
 * @param <T> the value, which arrives as a copy
 */
public interface UserEvent<T> extends Event<T>, AutoCloseable {
  /**
   * Completes the event. Local; away from its creator, waits for one round trip. The value is
   * copied before the call returns.
   *
   * @throws IllegalStateException if the event was triggered, failed or closed before
   * @throws RankFailedException if its creator is dead
   */
  void trigger(T value);

  /** Fails the event as if a task had thrown {@code cause}, under the rules of {@link #trigger}. */
  void fail(Throwable cause);

  /**
   * On the creator, frees the event: waits that are pending, and later ones from other ranks, throw
   * {@link IllegalStateException}. Elsewhere does nothing. Local and idempotent.
   */
  @Override
  void close();
}
