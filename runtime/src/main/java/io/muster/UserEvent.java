package io.muster;

/**
 * An event that the program itself completes. It can be sent to, awaited on and triggered from any
 * member of its communicator. It lives on the rank that created it, and fails if that rank dies.
 *
 * @param <T> the value, which arrives as a copy
 */
public interface UserEvent<T> extends Event<T>, AutoCloseable {
  /**
   * One-sided: completes the event. On any rank but its creator, it waits for one round trip.
   * {@code value} is free on return.
   *
   * @throws IllegalArgumentException if {@code value} cannot travel
   * @throws IllegalStateException if the event was triggered, failed or closed before
   * @throws RankFailedException if its creator is dead
   * @throws RevokedException if its communicator is revoked
   */
  void trigger(T value);

  /**
   * One-sided: fails the event as if a task had thrown {@code cause}, under the rules of {@link
   * #trigger}.
   */
  void fail(Throwable cause);

  /**
   * Local and idempotent: frees the event, if this rank created it. Pending waits then throw {@link
   * IllegalStateException}, and so do later waits on other ranks. On any other rank it does
   * nothing. Throws nothing.
   */
  @Override
  void close();
}
