package io.muster;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A numbered group of ranks with a message space of its own. Thread-safe.
 *
 * <p><b>Buffers.</b> A blocking call's slices are free when it returns or throws. An {@code …Async}
 * call's slices are free when its event is done; the event fails with what the blocking form would
 * throw. Objects are copied before the call returns.
 *
 * <p><b>Messages</b> from one sender match in the order sent, exactly once. Tags are not negative.
 *
 * <p><b>Collectives</b> are called by every member in the same order. Arguments that only the root
 * uses may be null elsewhere. A reduction gives the same bits on every rank and on every run with
 * the same input and rank count. If members disagree on a call, at least one gets {@link
 * MismatchException} and the communicator is revoked; an interrupt revokes it too.
 *
 * <p><b>Failures.</b> A call that needs a dead rank throws {@link RankFailedException}, and so does
 * every collective once any member is dead. After {@link #revoke}, every call that communicates
 * throws {@link RevokedException}, except {@link #agree}, {@link #shrink}, {@link #spawn} and
 * {@link #repair}.
 */
public interface Communicator extends AutoCloseable {
  /** Matches a message from any rank. */
  int ANY_SOURCE = Integer.MIN_VALUE;

  /** Matches a message with any tag. */
  int ANY_TAG = Integer.MIN_VALUE;

  /** A peer that is not there: sends to it and receives from it complete at once. */
  int NO_RANK = Integer.MIN_VALUE + 1;

  /** Returns this rank's number, from 0. Local. */
  int rank();

  /** Returns the number of members, dead ones included. Local. */
  int size();

  /** Collective: returns an independent communicator with the same members. */
  Communicator duplicate();

  /**
   * Collective: returns an independent communicator of the members that gave the same color,
   * ordered by key and then by their rank here, or null for a negative color.
   */
  @Nullable Communicator split(int color, int key);

  /**
   * Local: sends a message, and returns when {@code data} may be reused. Up to 64 KiB, it does not
   * wait for the receive while the receiver has buffer budget left; otherwise it may.
   */
  void send(Slice data, int to, int tag);

  /** Local: starts {@link #send(Slice, int, int)} without waiting. */
  Event<Void> sendAsync(Slice data, int to, int tag);

  /**
   * Local: waits for a message and writes it to the start of {@code into}.
   *
   * @throws MismatchException if the message is longer or of another element type; it is not
   *     consumed
   * @throws RankFailedException if the source is dead and left no such message; for {@link
   *     #ANY_SOURCE}, if any death is not acknowledged
   */
  Status receive(Slice into, int from, int tag);

  /** Local: starts {@link #receive(Slice, int, int)} without waiting. */
  Event<Status> receiveAsync(Slice into, int from, int tag);

  /**
   * Local: sends and receives at once, so that a ring of these cannot deadlock. The slices may
   * overlap if they view the same array or buffer object.
   */
  Status sendReceive(Slice data, int to, Slice into, int from, int tag);

  /** Local: starts {@link #sendReceive(Slice, int, Slice, int, int)} without waiting. */
  Event<Status> sendReceiveAsync(Slice data, int to, Slice into, int from, int tag);

  /** Local: waits for a message that a receive would match, and leaves it there. */
  Status probe(int from, int tag);

  /** Local: starts {@link #probe(int, int)} without waiting. */
  Event<Status> probeAsync(int from, int tag);

  /** Local: does what {@link #probe} does if a message is there already. */
  Optional<Status> tryProbe(int from, int tag);

  /**
   * Local: sends a copy of an object, as {@link #send} sends a slice.
   *
   * @throws IllegalArgumentException if it holds a class that must be registered first
   */
  void sendObject(@Nullable Object value, int to, int tag);

  /** Local: starts {@link #sendObject(Object, int, int)} without waiting. */
  Event<Void> sendObjectAsync(@Nullable Object value, int to, int tag);

  /**
   * Local: waits for an object, as {@link #receive} waits for a slice.
   *
   * @throws MismatchException if the message is a slice, which is not consumed, or an object of
   *     another class, which is
   */
  <T> Message<T> receiveObject(Class<T> type, int from, int tag);

  /** Local: starts {@link #receiveObject(Class, int, int)} without waiting. */
  <T> Event<Message<T>> receiveObjectAsync(Class<T> type, int from, int tag);

  /** Collective: waits until every member has called it. */
  void barrier();

  /** Collective: starts {@link #barrier()} without waiting. */
  Event<Void> barrierAsync();

  /** Collective: copies the root's {@code data} into everyone else's. */
  void broadcast(Slice data, int root);

  /** Collective: starts {@link #broadcast(Slice, int)} without waiting. */
  Event<Void> broadcastAsync(Slice data, int root);

  /**
   * Collective: combines all members' {@code data}, element by element, into the root's. The
   * others' is untouched.
   */
  void reduce(Slice data, Op op, int root);

  /** Collective: starts {@link #reduce(Slice, Op, int)} without waiting. */
  Event<Void> reduceAsync(Slice data, Op op, int root);

  /** Collective: combines all members' {@code data}, element by element, into everyone's. */
  void allReduce(Slice data, Op op);

  /** Collective: starts {@link #allReduce(Slice, Op)} without waiting. */
  Event<Void> allReduceAsync(Slice data, Op op);

  /**
   * Collective: combines all members' {@code in} into everyone's {@code out}, of the same length.
   */
  void allReduce(Slice in, Slice out, Op op);

  /** Collective: starts {@link #allReduce(Slice, Slice, Op)} without waiting. */
  Event<Void> allReduceAsync(Slice in, Slice out, Op op);

  /** Collective: combines one long from each member. */
  long allReduce(long value, Op op);

  /** Collective: combines one double from each member. */
  double allReduce(double value, Op op);

  /**
   * Collective: lays the members' equally long {@code data} end to end, in rank order, in the
   * root's {@code into}, which must hold exactly that.
   */
  void gather(Slice data, @Nullable Slice into, int root);

  /** Collective: starts {@link #gather(Slice, Slice, int)} without waiting. */
  Event<Void> gatherAsync(Slice data, @Nullable Slice into, int root);

  /**
   * Collective: gathers {@code counts[r]} elements from each rank r. Only the root uses {@code
   * counts}.
   */
  void gather(Slice data, @Nullable Slice into, int root, int @Nullable [] counts);

  /** Collective: starts {@link #gather(Slice, Slice, int, int[])} without waiting. */
  Event<Void> gatherAsync(Slice data, @Nullable Slice into, int root, int @Nullable [] counts);

  /**
   * Collective: cuts the root's {@code data} into equal blocks and writes block r to rank r's
   * {@code into}.
   */
  void scatter(@Nullable Slice data, Slice into, int root);

  /** Collective: starts {@link #scatter(Slice, Slice, int)} without waiting. */
  Event<Void> scatterAsync(@Nullable Slice data, Slice into, int root);

  /**
   * Collective: scatters {@code counts[r]} elements to each rank r. Only the root uses {@code
   * counts}.
   */
  void scatter(@Nullable Slice data, Slice into, int root, int @Nullable [] counts);

  /** Collective: starts {@link #scatter(Slice, Slice, int, int[])} without waiting. */
  Event<Void> scatterAsync(@Nullable Slice data, Slice into, int root, int @Nullable [] counts);

  /** Collective: gathers into every member's {@code into}. */
  void allGather(Slice data, Slice into);

  /** Collective: starts {@link #allGather(Slice, Slice)} without waiting. */
  Event<Void> allGatherAsync(Slice data, Slice into);

  /**
   * Collective: gathers {@code counts[r]} elements from each rank r into every member's {@code
   * into}.
   */
  void allGather(Slice data, Slice into, int[] counts);

  /** Collective: starts {@link #allGather(Slice, Slice, int[])} without waiting. */
  Event<Void> allGatherAsync(Slice data, Slice into, int[] counts);

  /**
   * Collective: cuts {@code data} into equal blocks and sends block r to rank r, which lays what it
   * gets in rank order in {@code into}.
   */
  void allToAll(Slice data, Slice into);

  /** Collective: starts {@link #allToAll(Slice, Slice)} without waiting. */
  Event<Void> allToAllAsync(Slice data, Slice into);

  /**
   * Collective: sends {@code sendCounts[r]} elements to each rank r and receives {@code
   * receiveCounts[r]} from it.
   */
  void allToAll(Slice data, int[] sendCounts, Slice into, int[] receiveCounts);

  /** Collective: starts {@link #allToAll(Slice, int[], Slice, int[])} without waiting. */
  Event<Void> allToAllAsync(Slice data, int[] sendCounts, Slice into, int[] receiveCounts);

  /**
   * Collective: combines all members' {@code data}, cuts the result into equal blocks and writes
   * block r to rank r's {@code into}.
   */
  void reduceScatter(Slice data, Slice into, Op op);

  /** Collective: starts {@link #reduceScatter(Slice, Slice, Op)} without waiting. */
  Event<Void> reduceScatterAsync(Slice data, Slice into, Op op);

  /** Collective: replaces rank r's {@code data} with the combination of ranks 0 to r. */
  void scan(Slice data, Op op);

  /** Collective: starts {@link #scan(Slice, Op)} without waiting. */
  Event<Void> scanAsync(Slice data, Op op);

  /**
   * Collective: replaces rank r's {@code data} with the combination of ranks 0 to r - 1. Rank 0's
   * is untouched.
   */
  void exclusiveScan(Slice data, Op op);

  /** Collective: starts {@link #exclusiveScan(Slice, Op)} without waiting. */
  Event<Void> exclusiveScanAsync(Slice data, Op op);

  /** Collective: returns a copy of the root's value on every member. */
  <T> T broadcastObject(@Nullable T value, int root);

  /**
   * Collective: returns the members' values in rank order at the root, and an empty list elsewhere.
   */
  <T> List<T> gatherObject(T value, int root);

  /** Collective: returns element r of the root's list on rank r. */
  <T> T scatterObject(@Nullable List<T> values, int root);

  /** Collective: returns the members' values in rank order on every member. */
  <T> List<T> allGatherObject(T value);

  /** Collective: sends element r to rank r, and returns what each rank sent here, in rank order. */
  <T> List<T> allToAllObject(List<T> values);

  /**
   * Collective: combines the members' values in rank order with an associative function, which runs
   * on the caller's thread.
   *
   * @throws TaskFailedException if {@code op} throws; the communicator is then revoked
   */
  <T> T allReduceObject(T value, BinaryOperator<T> op);

  /**
   * Local: runs a copy of a task on a background worker of a rank. The run does not end before the
   * task has. An {@link Event} that the task captures is a precondition, and its value travels with
   * it; a {@link UserEvent}, {@link Barrier} or {@link Region} is a handle. If a precondition
   * fails, the task does not run and its event fails alike.
   *
   * @throws IllegalArgumentException if the task captures a communicator, a rank, a window or a
   *     class that must be registered first
   */
  <T> Event<T> submit(int rank, Task<T> task);

  /** Local: submits a task that also waits for {@code after}. */
  <T> Event<T> submit(int rank, Task<T> task, Event<?> after);

  /**
   * Local: submits a task with a priority. Among ready tasks a higher one runs first; the default
   * is 0. {@code after} may be null.
   */
  <T> Event<T> submit(int rank, Task<T> task, @Nullable Event<?> after, int priority);

  /** Local: creates an event that any member can trigger. */
  <T> UserEvent<T> newEvent();

  /**
   * Collective: creates a barrier whose generations each need so many arrivals and carry no value.
   */
  Barrier<Void> newBarrier(int arrivals);

  /**
   * Collective: creates a reduction barrier. Rank 0's initial value and reducer are the ones used.
   * The reducer may change and return its first argument.
   */
  <T> Barrier<T> newBarrier(int arrivals, T initial, BinaryOperator<T> reducer);

  /** Collective: creates a window with nothing attached. */
  Window newWindow();

  /** Local: returns the members that this rank knows to be dead. */
  Set<Integer> failedRanks();

  /**
   * Local: acknowledges the deaths known so far, so that wildcard receives work again, and returns
   * all that are acknowledged.
   */
  Set<Integer> acknowledgeFailures();

  /**
   * Local: makes every pending and later call on this communicator, its barriers and its windows
   * throw {@link RevokedException}, on every member.
   */
  void revoke();

  /** Local: tells whether this rank has heard of a revocation. */
  boolean isRevoked();

  /**
   * Collective among the members that have neither died nor returned: gives all of them the AND of
   * their votes and the same set of dead ranks. Like the next three calls, it works after a
   * revocation and survives further deaths.
   *
   * @throws MismatchException if the survivors are in different recovery calls
   */
  Agreement agree(boolean vote);

  /**
   * Collective among survivors, as {@link #agree} is: returns a communicator of the survivors, in
   * their order here.
   */
  Communicator shrink();

  /**
   * Collective among survivors, as {@link #agree} is: returns a communicator of the survivors
   * followed by so many new ranks. Each new rank runs the program from its start, with that
   * communicator as its world.
   */
  Communicator spawn(int ranks);

  /**
   * Collective among survivors, as {@link #agree} is: returns a communicator of the same size, in
   * which survivors keep their numbers and a new rank stands in for each dead one.
   */
  Communicator repair();

  /**
   * Local and idempotent: ends this rank's use of the communicator and fails its unmatched
   * receives. Sends and tasks under way go on. Its barriers, windows and events end, and its memory
   * is freed, once every member has closed it or the run ends.
   */
  @Override
  void close();
}
