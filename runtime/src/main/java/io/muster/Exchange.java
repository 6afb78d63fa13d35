package io.muster;

/**
 * Sends and receives that are planned once and run many times, from {@link
 * Communicator#newExchange} or {@link Grid#halo}. It keeps its slices, and each run moves what they
 * hold then. Any thread may use it, but runs do not overlap.
 *
 * <p><b>A built exchange</b> is point-to-point. Its messages are ordinary ones, sent and matched in
 * the order in which they were added, so a peer may use plain sends and receives. Each must be just
 * as long as its receive; one that differs in length or type is consumed, and the run ends with
 * {@link MismatchException} when the rest are done. If a peer is dead, the run throws {@link
 * RankFailedException}; that, or an interrupt, cancels whatever has not matched.
 *
 * <p><b>A halo exchange</b> is a collective of its grid's communicator: it throws {@link
 * RankFailedException} once any member is dead, and an interrupt revokes the communicator.
 *
 * <p>Both throw {@link RevokedException} once the communicator is revoked, and {@link
 * IllegalStateException} if they or it are closed, or the last run is still under way.
 */
public interface Exchange extends AutoCloseable {
  /**
   * Point-to-point or collective, as above: makes one run, and allocates nothing once warm. The
   * slices are free when it returns or throws.
   */
  void run();

  /**
   * Starts {@link #run} without waiting. The slices are free when the event is done. The event
   * cannot be cancelled.
   */
  Event<Void> start();

  /**
   * Local and idempotent: allows no further run. A run that is under way goes on. Throws nothing.
   */
  @Override
  void close();

  /** Collects the messages of an exchange. For one thread. The slices stay free until a run. */
  interface Builder {
    /**
     * Local: adds a send. If a receive overlaps {@code data}, each run sends what was there before.
     *
     * @throws IllegalArgumentException as {@link Communicator#send} does
     */
    Builder send(Slice data, int to, int tag);

    /**
     * Local: adds a receive that fills all of {@code into}.
     *
     * @throws IllegalArgumentException as {@link Communicator#receive} does
     */
    Builder receive(Slice into, int from, int tag);

    /**
     * Local: returns an exchange of what has been added so far.
     *
     * @throws IllegalArgumentException if two receives overlap
     */
    Exchange build();
  }
}
