package io.muster;

/**
 * A reduction barrier with any number of generations, counted from 0. A generation completes when
 * it has all its arrivals and every earlier one has completed. Its result is a fresh copy of the
 * initial value, folded with the arrivals' values in rank order, then in each rank's call order.
 *
 * <p>A barrier may be captured by tasks and sent among the members of its communicator, whose rank
 * 0 owns it. Every method is local and thread-safe, copies its value before it returns, and throws
 * {@link RevokedException} once the communicator is revoked.
 *
 * @param <T> the values and results
 */
public interface Barrier<T> extends AutoCloseable {
  /**
   * Arrives at a generation, which may lie ahead. Does not wait for it. A surplus arrival fails
   * every unfinished generation with {@link MismatchException}.
   */
  void arrive(long generation, T value);

  /** Arrives once {@code after} is done. If it fails, the generation fails with its cause. */
  void arrive(long generation, T value, Event<?> after);

  /**
   * Changes the number of arrivals that one generation needs. Call it before this rank's own
   * arrival there. Returns once the owner has applied it.
   *
   * @throws IllegalStateException if the generation is complete, or would need fewer arrivals than
   *     it has
   * @throws RankFailedException if a member is dead
   */
  void adjust(long generation, int delta);

  /**
   * Returns an event for a generation's result. It fails with {@link TaskFailedException} if the
   * reducer threw, and with {@link RankFailedException} if a member died first.
   *
   * @throws IllegalStateException if this rank has released the generation
   */
  Event<T> result(long generation);

  /**
   * Says that this rank needs no result up to and including a generation, which may lie ahead.
   * Events that {@link #result} has returned still complete. Results are kept until every member
   * has released them; past {@code muster.barrier-bytes} the barrier fails.
   */
  void release(long generation);

  /**
   * Arrives at this rank's next generation, waits for its result and releases it. The next
   * generation is the one after the highest that this rank has arrived at.
   *
   * @throws MusterException what the event of {@link #result} would fail with
   */
  T arriveAndAwait(T value);

  /** Releases every generation. The barrier goes on for the other members. Idempotent. */
  @Override
  void close();
}
