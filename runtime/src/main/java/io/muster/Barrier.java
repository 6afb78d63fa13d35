package io.muster;

/**
 * A reduction barrier with any number of generations, counted from 0. A generation completes when
 * it has all its arrivals and every earlier one has completed. Its result is a fresh copy of the
 * initial value, folded with the arrivals' values in rank order, then in each rank's call order.
 *
 * <p>A barrier may be captured by tasks and sent among the members of its communicator, whose rank
 * 0 owns it. Thread-safe. Every method but {@link #close} throws {@link IllegalArgumentException}
 * for a negative generation or a value that cannot travel, {@link IllegalStateException} once the
 * barrier is closed, and {@link RevokedException} once the communicator is revoked.
 *
 * @param <T> the values and results
 */
public interface Barrier<T> extends AutoCloseable {
  /**
   * Local: arrives at a generation, which may lie ahead. It does not wait for the generation to
   * complete. An arrival beyond the number that the generation needs fails every unfinished
   * generation with {@link MismatchException}. {@code value} is free on return.
   */
  void arrive(long generation, T value);

  /**
   * Local: arrives once {@code after} is done, and does not wait for that. If it fails, the
   * generation fails with its cause. {@code value} is free on return.
   */
  void arrive(long generation, T value, Event<?> after);

  /**
   * Local: changes the number of arrivals that one generation needs. Call it before this rank's own
   * arrival there. Returns once the owner has applied it.
   *
   * @throws IllegalStateException if the generation is complete, or would need fewer arrivals than
   *     it has
   * @throws RankFailedException if a member is dead
   * @throws RuntimeException what the unfinished generations failed with, if the barrier has failed
   */
  void adjust(long generation, int delta);

  /**
   * Local: returns an event for a generation's result. It fails with {@link TaskFailedException} if
   * the reducer threw, {@link RankFailedException} if a member died first, {@link
   * MismatchException} after a surplus arrival, and {@link IllegalStateException} past {@code
   * muster.barrier-bytes}.
   *
   * @throws IllegalStateException if this rank has released the generation
   */
  Event<T> result(long generation);

  /**
   * Local: says that this rank needs no result up to and including a generation, which may lie
   * ahead. Events that {@link #result} has returned still complete. Results are kept until every
   * member has released them; past {@code muster.barrier-bytes} the barrier fails.
   */
  void release(long generation);

  /**
   * Local: arrives at this rank's next generation, waits for its result and releases it. The next
   * generation is the one after the highest that this rank has arrived at. {@code value} is free on
   * return. An interrupt does not take the arrival back.
   *
   * @throws RuntimeException what the event of {@link #result} would fail with
   */
  T arriveAndAwait(T value);

  /**
   * Local and idempotent: releases every generation. The barrier goes on for the other members. On
   * a copy that was sent or captured, closes only that copy. Throws nothing.
   */
  @Override
  void close();
}
