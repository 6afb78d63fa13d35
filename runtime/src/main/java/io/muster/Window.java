package io.muster;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * One-sided access to memory that ranks attach at any time. The rank that starts an operation is
 * its <em>origin</em>, and the rank whose memory it uses is its <em>target</em>. The target need
 * not call anything, and unlike in MPI, the origin needs no lock or fence first. Offsets are in
 * elements. Operations from one origin on one region apply in order. A slice may overlap the memory
 * that its own operation reads or writes. Thread-safe.
 *
 * <p>Ranks of one JVM reach each other's attached memory by load and store. JVMs of one host do so
 * for memory from {@link #allocate}. All other access goes by message, with the same results.
 *
 * <p>An operation's event fails with {@link IllegalStateException} for a detached region, {@link
 * IllegalArgumentException} for a range outside it, {@link MismatchException} for another element
 * type, {@link RankFailedException} for a dead target, and {@link RevokedException} if the
 * communicator is revoked meanwhile.
 *
 * <p>The call itself throws {@link IllegalArgumentException} for another window's region or a rank
 * that is no member. Every method but {@link #detach} and {@link #close} throws {@link
 * IllegalStateException} once the window is closed, and {@link RevokedException} once the
 * communicator is revoked.
 *
 * <p>The owner may use attached memory directly after a {@link #fence}, under its own {@link
 * #lock}, or after a message or collective that follows the origin's {@link #flush}.
 */
public interface Window extends AutoCloseable {
  /**
   * Local: returns zeroed memory in native byte order, which the members on this host can reach by
   * load and store. Attach the buffer, a part of it, or a typed view of either. Where the memory
   * cannot be shared, other JVMs reach it by messages.
   *
   * <p>The buffer is safe to touch for as long as it is reachable, whatever has been closed or has
   * died. The garbage collector frees it.
   *
   * @throws IllegalArgumentException if {@code bytes} is negative, or within 129 KiB of 2 GiB
   */
  ByteBuffer allocate(int bytes);

  /**
   * Local: returns a region's memory itself, if that is one unbroken part of a buffer from {@link
   * #allocate} and this JVM can map it. The result is empty otherwise, and if the region is
   * detached or its rank is known to be dead. The buffer has the byte order of the attached view,
   * or the native one for a region of bytes.
   *
   * <p>Loads and stores through it are not atomic with this window's operations. Order them with a
   * {@link #fence}, a {@link #lock}, or a {@link #flush} and then a message. The buffer is safe to
   * touch for as long as it is reachable, even after a detach, a close or a death.
   */
  Optional<ByteBuffer> view(Region region);

  /**
   * Local: opens memory to every member. It is free after {@link #detach} or {@link #close}.
   *
   * @throws IllegalArgumentException if {@code memory} is read-only or overlaps itself
   */
  Region attach(Slice memory);

  /**
   * Local: takes memory back. It is free on return, even if operations on it are under way. If a
   * rank of this host is in the middle of a load or store, this waits until that rank has moved its
   * present 32 KiB, or is dead.
   *
   * @throws IllegalArgumentException if the region is another rank's or another window's
   * @throws IllegalStateException if it is detached already
   */
  void detach(Region region);

  /**
   * One-sided: fills {@code into} from a region. {@code into} is free when the event is done.
   *
   * @throws IllegalArgumentException if {@code into} is read-only or overlaps itself
   */
  Event<Void> get(Region from, long offset, Slice into);

  /**
   * One-sided: writes {@code data} to a region. The event is done when the target can see it, and
   * {@code data} is then free.
   */
  Event<Void> put(Slice data, Region to, long offset);

  /**
   * One-sided: combines {@code data} into a region with a built-in op, atomically for each element.
   * {@code data} is free when the event is done.
   *
   * @throws IllegalArgumentException if {@code op} is not built in, or does not fit the element
   *     type
   */
  Event<Void> accumulate(Slice data, Region to, long offset, Op op);

  /**
   * One-sided: does what {@link #accumulate} does, and fills {@code previous} with what each
   * element held just before. Both slices are free when the event is done, and may overlap.
   *
   * @throws IllegalArgumentException as {@link #accumulate} does, if the slices differ in length or
   *     element type, or if {@code previous} is read-only or overlaps itself
   */
  Event<Void> getAndAccumulate(Slice data, Slice previous, Region to, long offset, Op op);

  /**
   * One-sided: atomically applies a built-in op to one element of an integer type; gives the old
   * value. A sum or a product wraps around in that type.
   *
   * @throws IllegalArgumentException if {@code op} is not built in, or if {@code value} does not
   *     fit that type. For a sum, a product or a bitwise op it need only fit the type's width, as
   *     the mask 0x80 does a byte's.
   */
  Event<Long> fetchAndOp(long value, Region to, long offset, Op op);

  /**
   * One-sided: atomically replaces one integer element if it is {@code expected}; gives the old
   * value.
   *
   * @throws IllegalArgumentException if {@code expected} or {@code value} does not fit the
   *     element's type
   */
  Event<Long> compareAndExchange(long expected, long value, Region to, long offset);

  /**
   * One-sided: waits for the operations that this rank has started on one target. Their slices are
   * then free.
   *
   * @throws RankFailedException if the target is dead
   * @throws RuntimeException the failure of such an operation, if nobody has looked at its event
   */
  void flush(int rank);

  /**
   * One-sided: waits for all the operations that this rank has started. Their slices are then free.
   *
   * @throws RuntimeException the failure of such an operation, if nobody has looked at its event
   */
  void flush();

  /**
   * Collective: flushes, which frees this rank's slices, then waits until every member has. An
   * interrupt revokes the communicator.
   *
   * @throws RankFailedException if a member is dead
   * @throws MismatchException if members are in different collective calls
   * @throws RuntimeException what {@link #flush()} would, once the members have met
   */
  void fence();

  /**
   * One-sided: waits for the exclusive lock on one rank's part of the window. Locks are granted in
   * the order asked, are not reentrant, and are freed when their holder dies. A lock keeps out only
   * other locks, so a rank that takes none can still reach the memory.
   *
   * @throws RankFailedException if that rank is dead
   */
  Lock lock(int rank);

  /**
   * One-sided: waits for a shared lock, under the rules of {@link #lock}.
   *
   * @throws RankFailedException if that rank is dead
   */
  Lock lockShared(int rank);

  /**
   * One-sided: waits for a shared lock on every rank, under the rules of {@link #lock}.
   *
   * @throws RankFailedException if a member is dead; no lock is then held
   */
  Lock lockAll();

  /**
   * Local and idempotent: flushes, gives up this rank's locks, then detaches what is left. All its
   * slices and attached memory are then free. It throws nothing; a failure that nobody has looked
   * at fails the run when that ends.
   */
  @Override
  void close();

  /** A held lock. */
  interface Lock extends AutoCloseable {
    /**
     * One-sided and idempotent: waits for this rank's operations on the locked ranks, which frees
     * their slices, then unlocks. It throws nothing: a failure is left for its event or the next
     * flush to report.
     */
    @Override
    void close();
  }
}
