package io.muster;

/**
 * One-sided access to memory that ranks attach at any time. No epoch is needed, and the target need
 * not call anything. Offsets are in elements. Operations from one origin on one region apply in
 * order. Thread-safe; every method but {@link #fence} is local.
 *
 * <p>An operation's slice is in use until its event is done. The event fails with {@link
 * IllegalStateException} for a detached region, {@link IllegalArgumentException} for a range
 * outside it, {@link MismatchException} for another element type, {@link RankFailedException} for a
 * dead target, and {@link RevokedException} once the communicator is revoked.
 *
 * <p>The owner may use attached memory directly after a {@link #fence}, under its own {@link
 * #lock}, or after a message or collective that follows the origin's {@link #flush}.
 */
public interface Window extends AutoCloseable {
  /** Opens memory to every member until {@link #detach}. It must be writable. */
  Region attach(Slice memory);

  /**
   * Takes memory back. Once this returns, no operation reads or writes it.
   *
   * @throws IllegalArgumentException if the region is another rank's or another window's
   * @throws IllegalStateException if it is detached already
   */
  void detach(Region region);

  /** Fills {@code into} from a region. */
  Event<Void> get(Region from, long offset, Slice into);

  /** Writes {@code data} to a region. The event is done when the target can see it. */
  Event<Void> put(Slice data, Region to, long offset);

  /** Combines {@code data} into a region with a built-in op, atomically for each element. */
  Event<Void> accumulate(Slice data, Region to, long offset, Op op);

  /** Atomically applies a built-in op to one element of an integer type; gives the old value. */
  Event<Long> fetchAndOp(long value, Region to, long offset, Op op);

  /** Atomically replaces one integer element if it is {@code expected}; gives the old value. */
  Event<Long> compareAndExchange(long expected, long value, Region to, long offset);

  /**
   * Waits for the operations that this rank has started on one target.
   *
   * @throws RankFailedException if the target is dead
   * @throws RuntimeException the failure of such an operation, if nobody has looked at its event
   */
  void flush(int rank);

  /** Waits as {@link #flush(int)} does for every target, and throws an unseen failure alike. */
  void flush();

  /**
   * Collective: flushes, then waits until every member has.
   *
   * @throws RankFailedException if a member is dead
   */
  void fence();

  /**
   * Waits for the exclusive lock on one rank's part of the window. Locks are granted in the order
   * asked, are not reentrant, bind only those who take them, and are freed when their holder dies.
   *
   * @throws RankFailedException if that rank is dead
   */
  Lock lock(int rank);

  /** Waits for a shared lock, under the rules of {@link #lock}. */
  Lock lockShared(int rank);

  /** Waits for a shared lock on every rank, under the rules of {@link #lock}. */
  Lock lockAll();

  /**
   * Flushes, frees this rank's locks, then detaches what is left. Idempotent. It throws nothing,
   * and logs a failure that nobody has looked at.
   */
  @Override
  void close();

  /** A held lock. */
  interface Lock extends AutoCloseable {
    /**
     * Waits for this rank's operations on the locked ranks, then unlocks. Local and idempotent. It
     * throws nothing: a failure is left for its event or the next flush to report.
     */
    @Override
    void close();
  }
}
