package io.muster.runtime.facade;

import io.muster.Agreement;
import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.DeadlockException;
import io.muster.Event;
import io.muster.Exchange;
import io.muster.Grid;
import io.muster.Message;
import io.muster.Op;
import io.muster.RevokedException;
import io.muster.Slice;
import io.muster.Status;
import io.muster.Task;
import io.muster.UserEvent;
import io.muster.WaitInterruptedException;
import io.muster.Window;
import io.muster.runtime.barrier.BarrierMember;
import io.muster.runtime.barrier.Fold;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.grid.Topology;
import io.muster.runtime.recovery.Vote.Intent;
import io.muster.runtime.task.Submission;
import io.muster.runtime.task.Submissions;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Communicator} in a user's hands. It passes each message call to {@link
 * PointToPointCalls}, and each collective, as a {@link CollectiveCall}, to {@link
 * CollectiveRunner}. The calls that make something or recover from a death go straight to the
 * endpoint's protocols.
 */
final class CommunicatorFacade extends Facade implements Communicator {
  private static final int MAX_SPAWN = 100_000;

  final PointToPointCalls messages;
  private final CollectiveRunner collectives;
  private final Consumer<Communicator> onRepair;

  /**
   * Whether a task or a window has borrowed the program's endpoint for this facade. Closing the
   * facade then leaves the endpoint open.
   */
  private final boolean borrowed;

  private CommunicatorFacade(Endpoint endpoint) {
    this(endpoint, false, repaired -> {});
  }

  CommunicatorFacade(Endpoint endpoint, boolean borrowed, Consumer<Communicator> onRepair) {
    super(endpoint, "communicator");
    this.messages = new PointToPointCalls(this);
    this.collectives = new CollectiveRunner(this);
    this.borrowed = borrowed;
    this.onRepair = onRepair;
  }

  @Override
  public int rank() {
    return endpoint.rank();
  }

  @Override
  public int size() {
    return endpoint.size();
  }

  @Override
  public void send(Slice data, int to, int tag) {
    messages.send(data, to, tag);
  }

  @Override
  public void sendObject(@Nullable Object value, int to, int tag) {
    messages.sendObject(value, to, tag);
  }

  @Override
  public Status receive(Slice into, int from, int tag) {
    return messages.receive(into, from, tag);
  }

  @Override
  public Status sendReceive(Slice data, int to, Slice into, int from, int tag) {
    return messages.sendReceive(data, to, into, from, tag);
  }

  @Override
  public Status probe(int from, int tag) {
    return messages.probe(from, tag);
  }

  @Override
  public <T> Message<T> receiveObject(Class<T> type, int from, int tag) {
    return messages.receiveObject(type, from, tag);
  }

  @Override
  public <A> Message<A> receiveArray(Class<A> arrayType, int from, int tag) {
    return messages.receiveArray(arrayType, from, tag);
  }

  @Override
  public <A> Event<Message<A>> receiveArrayAsync(Class<A> arrayType, int from, int tag) {
    return messages.receiveArrayAsync(arrayType, from, tag);
  }

  @Override
  public void sendSynchronous(Slice data, int to, int tag) {
    messages.sendSynchronous(data, to, tag);
  }

  @Override
  public Event<Void> sendSynchronousAsync(Slice data, int to, int tag) {
    return messages.sendSynchronousAsync(data, to, tag);
  }

  @Override
  public Exchange.Builder newExchange() {
    return messages.newExchange();
  }

  @Override
  public Optional<Status> tryProbe(int from, int tag) {
    return messages.tryProbe(from, tag);
  }

  @Override
  public Event<Void> sendAsync(Slice data, int to, int tag) {
    return messages.sendAsync(data, to, tag);
  }

  @Override
  public Event<Void> sendObjectAsync(@Nullable Object value, int to, int tag) {
    return messages.sendObjectAsync(value, to, tag);
  }

  @Override
  public Event<Status> receiveAsync(Slice into, int from, int tag) {
    return messages.receiveAsync(into, from, tag);
  }

  @Override
  public Event<Status> sendReceiveAsync(Slice data, int to, Slice into, int from, int tag) {
    return messages.sendReceiveAsync(data, to, into, from, tag);
  }

  @Override
  public Event<Status> probeAsync(int from, int tag) {
    return messages.probeAsync(from, tag);
  }

  @Override
  public <T> Event<Message<T>> receiveObjectAsync(Class<T> type, int from, int tag) {
    return messages.receiveObjectAsync(type, from, tag);
  }

  /** Runs a collective that is part of a larger call, and waits for its end. */
  void run(CollectiveCall call) {
    collectives.run(call);
  }

  @Override
  public long allReduce(long value, Op op) {
    return collectives.allReduce(value, op);
  }

  @Override
  public double allReduce(double value, Op op) {
    return collectives.allReduce(value, op);
  }

  @Override
  public void barrier() {
    collectives.run(CollectiveCall.BARRIER);
  }

  @Override
  public Event<Void> barrierAsync() {
    return collectives.start(CollectiveCall.BARRIER);
  }

  @Override
  public void broadcast(Slice data, int root) {
    collectives.run(CollectiveCall.broadcast(this, data, root));
  }

  @Override
  public Event<Void> broadcastAsync(Slice data, int root) {
    return collectives.start(CollectiveCall.broadcast(this, data, root));
  }

  @Override
  public void reduce(Slice data, Op op, int root) {
    collectives.run(CollectiveCall.reduce(this, data, op, root));
  }

  @Override
  public Event<Void> reduceAsync(Slice data, Op op, int root) {
    return collectives.start(CollectiveCall.reduce(this, data, op, root));
  }

  @Override
  public void allReduce(Slice data, Op op) {
    collectives.run(CollectiveCall.allReduce(this, data, data, op));
  }

  @Override
  public Event<Void> allReduceAsync(Slice data, Op op) {
    return collectives.start(CollectiveCall.allReduce(this, data, data, op));
  }

  @Override
  public void allReduce(Slice in, Slice out, Op op) {
    collectives.run(CollectiveCall.allReduce(this, in, out, op));
  }

  @Override
  public Event<Void> allReduceAsync(Slice in, Slice out, Op op) {
    return collectives.start(CollectiveCall.allReduce(this, in, out, op));
  }

  @Override
  public void allReduce(Slice values, long[] indexes, Op op) {
    IndexedReduction.allReduce(this, values, indexes, op);
  }

  @Override
  public void gather(Slice data, @Nullable Slice into, int root) {
    collectives.run(CollectiveCall.gather(this, data, into, root));
  }

  @Override
  public Event<Void> gatherAsync(Slice data, @Nullable Slice into, int root) {
    return collectives.start(CollectiveCall.gather(this, data, into, root));
  }

  @Override
  public void gather(Slice data, @Nullable Slice into, int root, int @Nullable [] counts) {
    collectives.run(CollectiveCall.gather(this, data, into, root, counts));
  }

  @Override
  public Event<Void> gatherAsync(
      Slice data, @Nullable Slice into, int root, int @Nullable [] counts) {
    return collectives.start(CollectiveCall.gather(this, data, into, root, counts));
  }

  @Override
  public void scatter(@Nullable Slice data, Slice into, int root) {
    collectives.run(CollectiveCall.scatter(this, data, into, root));
  }

  @Override
  public Event<Void> scatterAsync(@Nullable Slice data, Slice into, int root) {
    return collectives.start(CollectiveCall.scatter(this, data, into, root));
  }

  @Override
  public void scatter(@Nullable Slice data, Slice into, int root, int @Nullable [] counts) {
    collectives.run(CollectiveCall.scatter(this, data, into, root, counts));
  }

  @Override
  public Event<Void> scatterAsync(
      @Nullable Slice data, Slice into, int root, int @Nullable [] counts) {
    return collectives.start(CollectiveCall.scatter(this, data, into, root, counts));
  }

  @Override
  public void allGather(Slice data, Slice into) {
    collectives.run(CollectiveCall.allGather(this, data, into));
  }

  @Override
  public Event<Void> allGatherAsync(Slice data, Slice into) {
    return collectives.start(CollectiveCall.allGather(this, data, into));
  }

  @Override
  public void allGather(Slice data, Slice into, int[] counts) {
    collectives.run(CollectiveCall.allGather(this, data, into, counts));
  }

  @Override
  public Event<Void> allGatherAsync(Slice data, Slice into, int[] counts) {
    return collectives.start(CollectiveCall.allGather(this, data, into, counts));
  }

  @Override
  public void allToAll(Slice data, Slice into) {
    collectives.run(CollectiveCall.allToAll(this, data, into));
  }

  @Override
  public Event<Void> allToAllAsync(Slice data, Slice into) {
    return collectives.start(CollectiveCall.allToAll(this, data, into));
  }

  @Override
  public void allToAll(Slice data, int[] sendCounts, Slice into, int[] receiveCounts) {
    collectives.run(CollectiveCall.allToAll(this, data, sendCounts, into, receiveCounts));
  }

  @Override
  public Event<Void> allToAllAsync(Slice data, int[] sendCounts, Slice into, int[] receiveCounts) {
    return collectives.start(CollectiveCall.allToAll(this, data, sendCounts, into, receiveCounts));
  }

  @Override
  public <A> Map<Integer, A> sparseAllToAll(Map<Integer, Slice> to, Class<A> arrayType) {
    return SparseAllToAll.run(this, to, arrayType);
  }

  @Override
  public void reduceScatter(Slice data, Slice into, Op op) {
    collectives.run(CollectiveCall.reduceScatter(this, data, into, op));
  }

  @Override
  public Event<Void> reduceScatterAsync(Slice data, Slice into, Op op) {
    return collectives.start(CollectiveCall.reduceScatter(this, data, into, op));
  }

  @Override
  public void reduceScatter(Slice data, Slice into, Op op, int[] counts) {
    collectives.run(CollectiveCall.reduceScatter(this, data, into, op, counts));
  }

  @Override
  public Event<Void> reduceScatterAsync(Slice data, Slice into, Op op, int[] counts) {
    return collectives.start(CollectiveCall.reduceScatter(this, data, into, op, counts));
  }

  @Override
  public void scan(Slice data, Op op) {
    collectives.run(CollectiveCall.scan(CollectiveKind.SCAN, data, op));
  }

  @Override
  public Event<Void> scanAsync(Slice data, Op op) {
    return collectives.start(CollectiveCall.scan(CollectiveKind.SCAN, data, op));
  }

  @Override
  public void exclusiveScan(Slice data, Op op) {
    collectives.run(CollectiveCall.scan(CollectiveKind.EXCLUSIVE_SCAN, data, op));
  }

  @Override
  public Event<Void> exclusiveScanAsync(Slice data, Op op) {
    return collectives.start(CollectiveCall.scan(CollectiveKind.EXCLUSIVE_SCAN, data, op));
  }

  @Override
  public <T> T broadcastObject(@Nullable T value, int root) {
    return new ObjectCollectives(this, CollectiveKind.BROADCAST_OBJECT, member(root, "the root"))
        .broadcast(value);
  }

  @Override
  public <T> List<T> gatherObject(T value, int root) {
    return new ObjectCollectives(this, CollectiveKind.GATHER_OBJECT, member(root, "the root"))
        .gather(value);
  }

  @Override
  public <T> T scatterObject(@Nullable List<T> values, int root) {
    return new ObjectCollectives(this, CollectiveKind.SCATTER_OBJECT, member(root, "the root"))
        .scatter(values);
  }

  @Override
  public <T> List<T> allGatherObject(T value) {
    return new ObjectCollectives(this, CollectiveKind.ALL_GATHER_OBJECT, Signature.NO_ROOT)
        .gather(value);
  }

  @Override
  public <T> List<T> allToAllObject(List<T> values) {
    return new ObjectCollectives(this, CollectiveKind.ALL_TO_ALL_OBJECT, Signature.NO_ROOT)
        .allToAll(values);
  }

  @Override
  public <T> T allReduceObject(T value, BinaryOperator<T> op) {
    return new ObjectCollectives(this, CollectiveKind.ALL_REDUCE_OBJECT, Signature.NO_ROOT)
        .allReduce(value, required(op, "op"));
  }

  @Override
  public Communicator duplicate() {
    return divide(CollectiveKind.DUPLICATE, 0, 0, 0);
  }

  @Override
  public @Nullable Communicator split(int color, int key) {
    CommunicatorFacade part = divide(CollectiveKind.SPLIT, 0, Math.max(color, -1), key);
    if (color < 0) {
      part.close();
    }
    return color < 0 ? null : part;
  }

  @Override
  public Communicator splitByHost() {
    // A member may not know a newcomer's host yet, so each member reports its own.
    String host = locked(() -> rankRun.hostOf(rankRun.incarnation().jvm()));
    long color =
        UUID.nameUUIDFromBytes(host.getBytes(StandardCharsets.UTF_8)).getMostSignificantBits();
    return divide(CollectiveKind.SPLIT_BY_HOST, 0, color, 0);
  }

  @Override
  public Grid grid(int[] dimensions, boolean[] periodic) {
    Topology topology =
        Topology.of(size(), required(dimensions, "dimensions"), required(periodic, "periodic"));
    return new GridFacade(divide(CollectiveKind.GRID, topology.fingerprint(), 0, 0), topology);
  }

  /** Splits the communicator by color and key. All members must give the same {@code argument}. */
  CommunicatorFacade divide(CollectiveKind kind, int argument, long color, int key) {
    return new CommunicatorFacade(Division.divide(this, kind, argument, color, key));
  }

  @Override
  public <T> Event<T> submit(int rank, Task<T> task) {
    return submit(rank, task, null, 0);
  }

  @Override
  public <T> Event<T> submit(int rank, Task<T> task, Event<?> after) {
    return submit(rank, task, after, 0);
  }

  @Override
  public <T> Event<T> submit(int rank, Task<T> task, @Nullable Event<?> after, int priority) {
    return submitTo(member(rank, "the target"), task, after, priority);
  }

  @Override
  public <T> Event<T> submit(Task<T> task) {
    return submitTo(Submission.NO_RANK, task, null, 0);
  }

  private <T> Event<T> submitTo(int rank, Task<T> task, @Nullable Event<?> after, int priority) {
    Promise<?> precondition = after == null ? null : Promise.of(after);
    List<Promise<?>> captured = new ArrayList<>(0);
    Pieces encoded =
        ((UserCodeRunner) rankRun.engine().userCode())
            .encodeTask(rankRun, required(task, "task"), captured);
    return locked(
        () -> {
          Submissions submissions = endpoint.protocols.serving().submissions;
          pace(() -> submissions.size() > MAX_AHEAD);
          check();
          if (endpoint.protocols.serving().throttle.await(submissions.room(rank))) {
            check();
          }
          Submission<T> submission = submissions.create(rank, priority, encoded, captured);
          submission.start(precondition);
          return submission;
        });
  }

  @Override
  public <T> UserEvent<T> newEvent() {
    return locked(
        () -> {
          check();
          return UserEventFacade.create(endpoint);
        });
  }

  @Override
  public Barrier<Void> newBarrier(int arrivals) {
    return newBarrier(arrivals, values -> Result.NULL);
  }

  @Override
  public <T> Barrier<T> newBarrier(int arrivals, T initial, BinaryOperator<T> reducer) {
    return newBarrier(
        arrivals,
        new Fold<>(rankRun, Result.encode(rankRun, initial), required(reducer, "reducer")));
  }

  private <T> Barrier<T> newBarrier(int arrivals, Function<List<Result>, Result> fold) {
    if (arrivals < 1) {
      throw new IllegalArgumentException("a barrier needs at least one arrival, not " + arrivals);
    }
    BarrierMember barrierMember =
        locked(
            () -> {
              check();
              return endpoint.protocols.serving().barriers.create(arrivals, fold);
            });
    run(CollectiveCall.meeting(CollectiveKind.NEW_BARRIER, arrivals));
    return new BarrierFacade<>(endpoint, barrierMember, true);
  }

  @Override
  public Window newWindow() {
    run(CollectiveCall.meeting(CollectiveKind.NEW_WINDOW, 0));
    return new WindowFacade(endpoint, locked(() -> endpoint.protocols.serving().windows.create()));
  }

  @Override
  public Set<Integer> failedRanks() {
    return Collections.unmodifiableSet(locked(endpoint::failedRanks));
  }

  @Override
  public Set<Integer> acknowledgeFailures() {
    return locked(
        () -> {
          checkOpen();
          return Collections.unmodifiableSet(endpoint.acknowledgeFailures());
        });
  }

  @Override
  public void revoke() {
    locked(
        () -> {
          checkOpen();
          endpoint.revoke(new RevokedException("revoked"));
        });
  }

  @Override
  public boolean isRevoked() {
    driver.pollOnce();
    return locked(endpoint::isRevoked);
  }

  @Override
  public Agreement agree(boolean vote) {
    return (Agreement) recover(Intent.AGREE, 0, vote);
  }

  @Override
  public Communicator shrink() {
    return new CommunicatorFacade((Endpoint) recover(Intent.SHRINK, 0, true));
  }

  @Override
  public Communicator spawn(int ranks) {
    if (ranks < 0 || ranks > MAX_SPAWN) {
      throw new IllegalArgumentException(
          "spawn takes 0 to %s ranks, not %s".formatted(MAX_SPAWN, ranks));
    }
    return new CommunicatorFacade((Endpoint) recover(Intent.SPAWN, ranks, true));
  }

  @Override
  public Communicator repair() {
    Communicator repaired =
        new CommunicatorFacade((Endpoint) recover(Intent.REPAIR, 0, true), false, onRepair);
    onRepair.accept(repaired);
    return repaired;
  }

  private Object recover(Intent intent, int count, boolean flag) {
    Promise<Object> promise =
        locked(
            () -> {
              checkOpen();
              return endpoint.recovery.start(intent, count, flag);
            });
    try {
      return await(promise, intent.name().toLowerCase(Locale.ROOT));
    } catch (WaitInterruptedException | DeadlockException stopped) {
      locked(() -> endpoint.revoke(stopped));
      throw stopped;
    }
  }

  @Override
  public void close() {
    locked(
        () -> {
          closed = true;
          if (!borrowed) {
            endpoint.close();
          }
        });
  }

  @Override
  public String toString() {
    return "Communicator(rank " + rank() + " of " + size() + ")";
  }
}
