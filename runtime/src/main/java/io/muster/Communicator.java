package io.muster;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A numbered group of ranks with a message space of its own. Thread-safe.
 *
 * <p><b>Buffers.</b> A blocking call's slices are free when it returns or throws. An {@code …Async}
 * call's slices are free when its event is done. Objects and arrays of counts are copied before the
 * call returns. The two slices of one call may overlap if they view the same array or buffer
 * object.
 *
 * <p><b>Messages</b> from one sender match in the order sent, exactly once. Tags are not negative.
 * An interrupt cancels a blocking send or receive that has not matched.
 *
 * <p><b>Collectives</b> are called by every member in the same order. Arguments that only the root
 * uses may be null elsewhere. A reduction gives the same bits on every rank and on every run with
 * the same input and rank count. If members disagree on a call, at least one gets {@link
 * MismatchException} and the communicator is revoked. An interrupt revokes it too, and so does an
 * op that throws, whose rank gets {@link TaskFailedException}.
 *
 * <p><b>Failures.</b> A call that needs a dead rank throws {@link RankFailedException}, and so does
 * every collective once any member is dead. After {@link #revoke}, every call that communicates or
 * creates something throws {@link RevokedException}, except {@link #agree}, {@link #shrink}, {@link
 * #spawn} and {@link #repair}. After {@link #close}, every call but those that say they throw
 * nothing throws {@link IllegalStateException}.
 *
 * <p><b>Arguments.</b> A call throws {@link IllegalArgumentException}, and starts nothing, for a
 * rank that is no member, a negative tag, two slices of a collective that differ in element type,
 * or a slice that it would write and that is read-only or overlaps itself. An {@code …Async} call
 * throws for wrong arguments and for a closed or revoked communicator as its blocking form does; a
 * death, a mismatch or a later revocation fails its event.
 */
public interface Communicator extends AutoCloseable {
  /** Matches a message from any rank. */
  int ANY_SOURCE = Integer.MIN_VALUE;

  /** Matches a message with any tag. */
  int ANY_TAG = Integer.MIN_VALUE;

  /** A peer that is not there: sends to it and receives from it complete at once. */
  int NO_RANK = Integer.MIN_VALUE + 1;

  /** Local: returns this rank's number, from 0. Throws nothing. */
  int rank();

  /** Local: returns the number of members, dead ones included. Throws nothing. */
  int size();

  /** Collective: returns an independent communicator with the same members. */
  Communicator duplicate();

  /**
   * Collective: returns an independent communicator of the members that gave the same color,
   * ordered by key and then by their rank here, or null for a negative color.
   */
  @Nullable Communicator split(int color, int key);

  /**
   * Collective: returns an independent communicator of the members on this rank's host, in their
   * order here. Hosts are told apart by the names that the job has for them.
   */
  Communicator splitByHost();

  /**
   * Collective: lays the members out in a grid with a communicator of its own. Muster chooses the
   * size of each dimension that is given as 0. It makes those sizes as equal as it can, and puts
   * the largest first. Both arrays are free on return.
   *
   * @param periodic for each dimension, whether its two ends are neighbours
   * @throws IllegalArgumentException if the arrays differ in length, or no choice makes the product
   *     of the dimensions {@link #size}
   * @throws MismatchException if members ask for different grids
   */
  Grid grid(int[] dimensions, boolean[] periodic);

  /**
   * Point-to-point: sends a message, and returns when {@code data} is free. A message of up to 64
   * KiB leaves at once, as long as the receiver has room for messages that it has not received yet
   * ({@code muster.buffer-bytes}). Otherwise the call may wait for the matching receive.
   *
   * @throws RankFailedException if the destination is dead
   */
  void send(Slice data, int to, int tag);

  /**
   * Point-to-point: starts {@link #send(Slice, int, int)}. {@code data} is free when the event is
   * done.
   */
  Event<Void> sendAsync(Slice data, int to, int tag);

  /**
   * Point-to-point: sends as {@link #send} does, but whatever the size returns only once a receive
   * has matched the message. {@code data} is free on return.
   *
   * @throws RankFailedException if the destination is dead
   */
  void sendSynchronous(Slice data, int to, int tag);

  /**
   * Point-to-point: starts {@link #sendSynchronous(Slice, int, int)}. {@code data} is free when the
   * event is done.
   */
  Event<Void> sendSynchronousAsync(Slice data, int to, int tag);

  /**
   * Point-to-point: waits for a message and writes it to the start of {@code into}. {@code into} is
   * free on return.
   *
   * @throws MismatchException if the message is longer or of another element type; it is not
   *     consumed
   * @throws RankFailedException if the source is dead and left no such message; for {@link
   *     #ANY_SOURCE}, if any death is not acknowledged
   */
  Status receive(Slice into, int from, int tag);

  /**
   * Point-to-point: starts {@link #receive(Slice, int, int)}. {@code into} is free when the event
   * is done.
   */
  Event<Status> receiveAsync(Slice into, int from, int tag);

  /**
   * Point-to-point: waits for a slice of any length, and returns it in a new array. Unlike a probe
   * and then a receive, it cannot lose the message to another thread. From {@link #NO_RANK} the
   * array is empty.
   *
   * @param arrayType such as {@code double[].class}
   * @throws IllegalArgumentException unless that is an array of a primitive type
   * @throws MismatchException if the message is of another element type; it is not consumed
   * @throws RankFailedException when {@link #receive} would
   */
  <A> Message<A> receiveArray(Class<A> arrayType, int from, int tag);

  /** Point-to-point: starts {@link #receiveArray(Class, int, int)} without waiting. */
  <A> Event<Message<A>> receiveArrayAsync(Class<A> arrayType, int from, int tag);

  /** Local: begins to plan sends and receives that will be made many times. */
  Exchange.Builder newExchange();

  /**
   * Point-to-point: sends and receives at once, so that a ring of these cannot deadlock. Both
   * slices are free on return. Throws what {@link #send} and {@link #receive} throw; if one half
   * fails, the other is cancelled if it still can be.
   */
  Status sendReceive(Slice data, int to, Slice into, int from, int tag);

  /**
   * Point-to-point: starts {@link #sendReceive(Slice, int, Slice, int, int)}. Both slices are free
   * when the event is done.
   */
  Event<Status> sendReceiveAsync(Slice data, int to, Slice into, int from, int tag);

  /**
   * Point-to-point: waits for a message that a receive would match, and leaves it there.
   *
   * @throws RankFailedException when {@link #receive} would
   */
  Status probe(int from, int tag);

  /** Point-to-point: starts {@link #probe(int, int)} without waiting. */
  Event<Status> probeAsync(int from, int tag);

  /**
   * Local: does what {@link #probe} does if a message is there already, and is empty otherwise.
   *
   * @throws RankFailedException when {@link #receive} would
   */
  Optional<Status> tryProbe(int from, int tag);

  /**
   * Point-to-point: sends a copy of an object, as {@link #send} sends a slice. {@code value} is
   * free on return.
   *
   * @throws IllegalArgumentException if {@code value} cannot travel
   * @throws RankFailedException if the destination is dead
   */
  void sendObject(@Nullable Object value, int to, int tag);

  /**
   * Point-to-point: starts {@link #sendObject(Object, int, int)}. {@code value} is free on return.
   */
  Event<Void> sendObjectAsync(@Nullable Object value, int to, int tag);

  /**
   * Point-to-point: waits for an object, as {@link #receive} waits for a slice.
   *
   * @throws MismatchException if the message is a slice, which then stays for another receive, or
   *     an object of another class, which is consumed
   * @throws RankFailedException when {@link #receive} would
   */
  <T> Message<T> receiveObject(Class<T> type, int from, int tag);

  /** Point-to-point: starts {@link #receiveObject(Class, int, int)} without waiting. */
  <T> Event<Message<T>> receiveObjectAsync(Class<T> type, int from, int tag);

  /** Collective: waits until every member has called it. */
  void barrier();

  /** Collective: starts {@link #barrier()} without waiting. */
  Event<Void> barrierAsync();

  /**
   * Collective: copies the root's {@code data} into everyone else's. {@code data} is free on
   * return.
   */
  void broadcast(Slice data, int root);

  /**
   * Collective: starts {@link #broadcast(Slice, int)}. {@code data} is free when the event is done.
   */
  Event<Void> broadcastAsync(Slice data, int root);

  /**
   * Collective: combines all members' {@code data}, element by element, into the root's. The other
   * members' {@code data} is not changed. {@code data} is free on return.
   *
   * @throws IllegalArgumentException if {@code op} does not fit the element type
   */
  void reduce(Slice data, Op op, int root);

  /**
   * Collective: starts {@link #reduce(Slice, Op, int)}. {@code data} is free when the event is
   * done.
   */
  Event<Void> reduceAsync(Slice data, Op op, int root);

  /**
   * Collective: combines all members' {@code data}, element by element, into everyone's. {@code
   * data} is free on return.
   *
   * @throws IllegalArgumentException if {@code op} does not fit the element type
   */
  void allReduce(Slice data, Op op);

  /**
   * Collective: starts {@link #allReduce(Slice, Op)}. {@code data} is free when the event is done.
   */
  Event<Void> allReduceAsync(Slice data, Op op);

  /**
   * Collective: combines all members' {@code in} into everyone's {@code out}. Both slices are free
   * on return.
   *
   * @throws IllegalArgumentException if {@code op} does not fit the element type, or the lengths
   *     differ
   */
  void allReduce(Slice in, Slice out, Op op);

  /**
   * Collective: starts {@link #allReduce(Slice, Slice, Op)}. Both slices are free when the event is
   * done.
   */
  Event<Void> allReduceAsync(Slice in, Slice out, Op op);

  /**
   * Collective: replaces each of {@code values} with the least or the greatest among the members,
   * and each of {@code indexes} with the index that came with that value. A tie takes the lowest
   * index. Values compare as in {@link Math#min}, so a NaN wins. Both are free on return, and
   * unchanged if the call throws.
   *
   * @throws IllegalArgumentException unless {@code op} is {@link Op#MIN} or {@link Op#MAX} and fits
   *     the element type, and there is one index for each value, in memory of its own
   */
  void allReduce(Slice values, long[] indexes, Op op);

  /**
   * Collective: combines one long from each member.
   *
   * @throws IllegalArgumentException if {@code op} is from {@link Op#ofDouble}
   */
  long allReduce(long value, Op op);

  /**
   * Collective: combines one double from each member.
   *
   * @throws IllegalArgumentException if {@code op} is bitwise or from {@link Op#ofLong}
   */
  double allReduce(double value, Op op);

  /**
   * Collective: lays the members' equally long {@code data} end to end, in rank order, in the
   * root's {@code into}. Both slices are free on return.
   *
   * @throws IllegalArgumentException at the root, unless {@code into} is {@link #size} times as
   *     long as {@code data}
   */
  void gather(Slice data, @Nullable Slice into, int root);

  /**
   * Collective: starts {@link #gather(Slice, Slice, int)}. Both slices are free when the event is
   * done.
   */
  Event<Void> gatherAsync(Slice data, @Nullable Slice into, int root);

  /**
   * Collective: gathers {@code counts[r]} elements from each rank r. Only the root uses {@code
   * counts}. Both slices are free on return.
   *
   * @throws IllegalArgumentException at the root, unless there is one count for each rank, they add
   *     up to the length of {@code into}, and its own is the length of {@code data}
   * @throws MismatchException if another rank's {@code data} is not as long as its count
   */
  void gather(Slice data, @Nullable Slice into, int root, int @Nullable [] counts);

  /**
   * Collective: starts {@link #gather(Slice, Slice, int, int[])}. Both slices are free when the
   * event is done.
   */
  Event<Void> gatherAsync(Slice data, @Nullable Slice into, int root, int @Nullable [] counts);

  /**
   * Collective: cuts the root's {@code data} into equal blocks and writes block r to rank r's
   * {@code into}. Both slices are free on return.
   *
   * @throws IllegalArgumentException at the root, unless {@code data} is {@link #size} times as
   *     long as {@code into}
   */
  void scatter(@Nullable Slice data, Slice into, int root);

  /**
   * Collective: starts {@link #scatter(Slice, Slice, int)}. Both slices are free when the event is
   * done.
   */
  Event<Void> scatterAsync(@Nullable Slice data, Slice into, int root);

  /**
   * Collective: scatters {@code counts[r]} elements to each rank r. Only the root uses {@code
   * counts}. Both slices are free on return.
   *
   * @throws IllegalArgumentException at the root, unless there is one count for each rank, they add
   *     up to the length of {@code data}, and its own is the length of {@code into}
   * @throws MismatchException if another rank's {@code into} is not as long as its count
   */
  void scatter(@Nullable Slice data, Slice into, int root, int @Nullable [] counts);

  /**
   * Collective: starts {@link #scatter(Slice, Slice, int, int[])}. Both slices are free when the
   * event is done.
   */
  Event<Void> scatterAsync(@Nullable Slice data, Slice into, int root, int @Nullable [] counts);

  /**
   * Collective: gathers into every member's {@code into}. Both slices are free on return.
   *
   * @throws IllegalArgumentException unless {@code into} is {@link #size} times as long as {@code
   *     data}
   */
  void allGather(Slice data, Slice into);

  /**
   * Collective: starts {@link #allGather(Slice, Slice)}. Both slices are free when the event is
   * done.
   */
  Event<Void> allGatherAsync(Slice data, Slice into);

  /**
   * Collective: gathers {@code counts[r]} elements from each rank r into every member's {@code
   * into}. All give the same counts. Both slices are free on return.
   *
   * @throws IllegalArgumentException unless there is one count for each rank, they add up to the
   *     length of {@code into}, and this rank's is the length of {@code data}
   */
  void allGather(Slice data, Slice into, int[] counts);

  /**
   * Collective: starts {@link #allGather(Slice, Slice, int[])}. Both slices are free when the event
   * is done.
   */
  Event<Void> allGatherAsync(Slice data, Slice into, int[] counts);

  /**
   * Collective: cuts {@code data} into equal blocks and sends block r to rank r, which lays what it
   * gets in rank order in {@code into}. Both slices are free on return.
   *
   * @throws IllegalArgumentException unless both have one length, a multiple of {@link #size}
   */
  void allToAll(Slice data, Slice into);

  /**
   * Collective: starts {@link #allToAll(Slice, Slice)}. Both slices are free when the event is
   * done.
   */
  Event<Void> allToAllAsync(Slice data, Slice into);

  /**
   * Collective: sends {@code sendCounts[r]} elements to each rank r and receives {@code
   * receiveCounts[r]} from it. Both slices are free on return.
   *
   * @throws IllegalArgumentException unless each array has one count for each rank and adds up to
   *     the length of its slice, and both agree on this rank's own block
   * @throws MismatchException if a sender and a receiver disagree on a count
   */
  void allToAll(Slice data, int[] sendCounts, Slice into, int[] receiveCounts);

  /**
   * Collective: starts {@link #allToAll(Slice, int[], Slice, int[])}. Both slices are free when the
   * event is done.
   */
  Event<Void> allToAllAsync(Slice data, int[] sendCounts, Slice into, int[] receiveCounts);

  /**
   * Collective: sends each slice of {@code to} to the rank that is its key, for members that do not
   * know who will send to them. Returns a new array from each member that named this one, by sender
   * and in rank order; an empty slice arrives as an empty array. The slices are free on return.
   *
   * <p>Its cost grows with the number of messages and the logarithm of {@link #size}. A member's
   * death fails it like any collective, even if that member was to send nothing.
   *
   * @param arrayType such as {@code double[].class}; all members give the same
   * @throws IllegalArgumentException if a key is neither a member nor {@link #NO_RANK}, or a slice
   *     is of another element type
   */
  <A> Map<Integer, A> sparseAllToAll(Map<Integer, Slice> to, Class<A> arrayType);

  /**
   * Collective: combines all members' {@code data}, cuts the result into equal blocks and writes
   * block r to rank r's {@code into}. Both slices are free on return.
   *
   * @throws IllegalArgumentException if {@code op} does not fit the element type, or {@code data}
   *     is not {@link #size} times as long as {@code into}
   */
  void reduceScatter(Slice data, Slice into, Op op);

  /**
   * Collective: starts {@link #reduceScatter(Slice, Slice, Op)}. Both slices are free when the
   * event is done.
   */
  Event<Void> reduceScatterAsync(Slice data, Slice into, Op op);

  /**
   * Collective: combines all members' {@code data}, and writes the next {@code counts[r]} elements
   * of the result to each rank r's {@code into}. All give the same counts. Both slices are free on
   * return.
   *
   * @throws IllegalArgumentException unless {@code op} fits the element type, there is one count
   *     for each rank, they add up to the length of {@code data}, and this rank's is the length of
   *     {@code into}
   */
  void reduceScatter(Slice data, Slice into, Op op, int[] counts);

  /**
   * Collective: starts {@link #reduceScatter(Slice, Slice, Op, int[])}. Both slices are free when
   * the event is done.
   */
  Event<Void> reduceScatterAsync(Slice data, Slice into, Op op, int[] counts);

  /**
   * Collective: replaces rank r's {@code data} with the combination of ranks 0 to r. {@code data}
   * is free on return.
   *
   * @throws IllegalArgumentException if {@code op} does not fit the element type
   */
  void scan(Slice data, Op op);

  /** Collective: starts {@link #scan(Slice, Op)}. {@code data} is free when the event is done. */
  Event<Void> scanAsync(Slice data, Op op);

  /**
   * Collective: replaces rank r's {@code data} with the combination of ranks 0 to r - 1. Rank 0's
   * {@code data} is not changed. {@code data} is free on return.
   *
   * @throws IllegalArgumentException if {@code op} does not fit the element type
   */
  void exclusiveScan(Slice data, Op op);

  /**
   * Collective: starts {@link #exclusiveScan(Slice, Op)}. {@code data} is free when the event is
   * done.
   */
  Event<Void> exclusiveScanAsync(Slice data, Op op);

  /**
   * Collective: returns a copy of the root's value on every member. {@code value} is free on
   * return.
   *
   * @throws IllegalArgumentException at the root, if {@code value} cannot travel
   */
  <T> T broadcastObject(@Nullable T value, int root);

  /**
   * Collective: returns copies of the members' values in rank order at the root, and an empty list
   * elsewhere. {@code value} is free on return.
   *
   * @throws IllegalArgumentException if {@code value} cannot travel
   */
  <T> List<T> gatherObject(T value, int root);

  /**
   * Collective: returns a copy of element r of the root's list on rank r. {@code values} is free on
   * return.
   *
   * @throws IllegalArgumentException at the root, if {@code values} does not hold one element for
   *     each rank, or one cannot travel
   */
  <T> T scatterObject(@Nullable List<T> values, int root);

  /**
   * Collective: returns copies of the members' values in rank order on every member. {@code value}
   * is free on return.
   *
   * @throws IllegalArgumentException if {@code value} cannot travel
   */
  <T> List<T> allGatherObject(T value);

  /**
   * Collective: sends element r to rank r, and returns what each rank sent here, in rank order.
   * {@code values} is free on return.
   *
   * @throws IllegalArgumentException if {@code values} does not hold one element for each rank, or
   *     one cannot travel
   */
  <T> List<T> allToAllObject(List<T> values);

  /**
   * Collective: combines copies of the members' values in rank order with an associative function,
   * which runs on the caller's thread. {@code value} is free on return.
   *
   * @throws IllegalArgumentException if {@code value} cannot travel
   * @throws TaskFailedException if {@code op} throws on this rank; the communicator is then revoked
   */
  <T> T allReduceObject(T value, BinaryOperator<T> op);

  /**
   * One-sided: runs a copy of a task on a background worker of a rank. What it captures is free on
   * return. The run does not end before the task has. Its event fails with {@link
   * TaskFailedException} if it throws, and with {@link RankFailedException} if that rank dies
   * first.
   *
   * <p>An {@link Event} that the task captures is a precondition, and its value travels with it; a
   * {@link UserEvent}, {@link Barrier} or {@link Region} is a handle. If a precondition fails, the
   * task does not run and its event fails alike.
   *
   * @throws IllegalArgumentException if the task captures a communicator, a rank, a window or
   *     anything else that cannot travel
   */
  <T> Event<T> submit(int rank, Task<T> task);

  /**
   * One-sided: does what {@link #submit(int, Task)} does, with {@code after} as one more
   * precondition.
   */
  <T> Event<T> submit(int rank, Task<T> task, Event<?> after);

  /**
   * One-sided: does what {@link #submit(int, Task, Event)} does, with a priority. Among ready tasks
   * a higher one runs first; the default is 0. {@code after} may be null.
   */
  <T> Event<T> submit(int rank, Task<T> task, @Nullable Event<?> after, int priority);

  /**
   * One-sided: does what {@link #submit(int, Task)} does, on whichever live member is free. A
   * member that already holds the task's large inputs is preferred. If that member dies, the task
   * runs again on another, so it should be safe to repeat. Its event fails with {@link
   * RankFailedException} only once three ranks have died while running it.
   */
  <T> Event<T> submit(Task<T> task);

  /** Local: creates an event that any member can trigger. */
  <T> UserEvent<T> newEvent();

  /**
   * Collective: creates a barrier whose generations each need so many arrivals and carry no value.
   *
   * @throws IllegalArgumentException if {@code arrivals} is below 1
   * @throws MismatchException if members give different numbers
   */
  Barrier<Void> newBarrier(int arrivals);

  /**
   * Collective: creates a reduction barrier. Rank 0's initial value and reducer are the ones used.
   * The reducer may change and return its first argument. {@code initial} is free on return.
   *
   * @throws IllegalArgumentException if {@code arrivals} is below 1, or {@code initial} cannot
   *     travel
   * @throws MismatchException if members give different numbers
   */
  <T> Barrier<T> newBarrier(int arrivals, T initial, BinaryOperator<T> reducer);

  /** Collective: creates a window with nothing attached. */
  Window newWindow();

  /** Local: returns the members that this rank knows to be dead. Throws nothing. */
  Set<Integer> failedRanks();

  /**
   * Local: acknowledges the deaths known so far, so that wildcard receives work again, and returns
   * all that are acknowledged. Works after a revocation.
   */
  Set<Integer> acknowledgeFailures();

  /**
   * Local: makes every pending and later call on this communicator, its barriers, windows and
   * exchanges throw {@link RevokedException}, on every member. Does nothing if it is revoked
   * already.
   */
  void revoke();

  /** Local: tells whether this rank has heard of a revocation. Throws nothing. */
  boolean isRevoked();

  /**
   * Collective among the members that have neither died nor returned: gives all of them the AND of
   * their votes and the same set of dead ranks. It works after a revocation and survives further
   * deaths. An interrupt revokes the communicator.
   *
   * @throws MismatchException if the survivors are in different recovery calls
   */
  Agreement agree(boolean vote);

  /**
   * Collective among survivors, as {@link #agree} is: returns a communicator of the survivors, in
   * their order here.
   *
   * @throws MismatchException if the survivors are in different recovery calls
   */
  Communicator shrink();

  /**
   * Collective among survivors, as {@link #agree} is: returns a communicator of the survivors
   * followed by so many new ranks. Each new rank runs the program from its start, with that
   * communicator as its world.
   *
   * @throws IllegalArgumentException unless {@code ranks} is 0 to 100,000
   * @throws MismatchException if the survivors are in different recovery calls, or ask for
   *     different numbers
   * @throws MusterException if the new ranks could not be started
   */
  Communicator spawn(int ranks);

  /**
   * Collective among survivors, as {@link #agree} is: returns a communicator of the same size, in
   * which survivors keep their numbers and a new rank stands in for each dead one.
   *
   * @throws MismatchException if the survivors are in different recovery calls
   * @throws MusterException if the new ranks could not be started
   */
  Communicator repair();

  /**
   * Local and idempotent: ends this rank's use of the communicator and fails its unmatched
   * receives. Sends and tasks under way go on. Its barriers, windows and events end, and its memory
   * is freed, once every member has closed it or the run ends. Throws nothing.
   */
  @Override
  void close();
}
