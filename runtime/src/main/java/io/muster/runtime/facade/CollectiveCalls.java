package io.muster.runtime.facade;

import io.muster.Event;
import io.muster.Op;
import io.muster.Slice;
import io.muster.runtime.collective.Call;
import io.muster.runtime.collective.Reductions;
import io.muster.runtime.collective.Schedule;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.OperationEvent;
import io.muster.runtime.event.Outcome;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** The collective calls of a {@link CommunicatorFacade}. Each runs a {@link CollectivePlan}. */
abstract class CollectiveCalls extends PointToPointCalls {
  /** What the last blocking call left for the next, so that a loop of them allocates nothing. */
  private @Nullable Spare spare;

  private record Spare(Schedule schedule, Span oneLong, Span oneDouble) {}

  CollectiveCalls(Endpoint endpoint) {
    super(endpoint);
  }

  final void run(CollectivePlan plan) {
    long start = tracer.now();
    driver.lockOwn();
    try {
      Spare own = takeSpare();
      plan.writeTo(own.schedule());
      finish(own, plan.signature());
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), plan.call().toString(), start);
    }
  }

  private Event<Void> start(CollectivePlan plan) {
    return driver.ownLockedGet(
        () -> {
          check();
          Schedule schedule = endpoint.protocols.collectives.newSchedule();
          OperationEvent<Void> pending =
              new OperationEvent<>(rankRun, schedule, () -> Outcome.DONE);
          plan.writeTo(schedule);
          endpoint.protocols.collectives.start(schedule, plan.signature());
          return pending;
        });
  }

  @Override
  public final long allReduce(long value, Op op) {
    return allReduce(ElementType.LONG, value, op);
  }

  @Override
  public final double allReduce(double value, Op op) {
    return Double.longBitsToDouble(
        allReduce(ElementType.DOUBLE, Double.doubleToRawLongBits(value), op));
  }

  private long allReduce(ElementType type, long bits, Op op) {
    Reduction with = reduction(op).fitting(type);
    long start = tracer.now();
    driver.lockOwn();
    try {
      Spare own = takeSpare();
      long[] asLong = (long[]) own.oneLong().array();
      double[] asDouble = (double[]) own.oneDouble().array();
      asLong[0] = bits;
      asDouble[0] = Double.longBitsToDouble(bits);
      Span one = type == ElementType.LONG ? own.oneLong() : own.oneDouble();
      long signature = Signature.of(Call.ALL_REDUCE, Signature.NO_ROOT, with.operator(), type, 1);
      if (!own.schedule().recall(signature, one, one, with)) {
        Reductions.allReduce(own.schedule(), one, one, with);
      }
      finish(own, signature);
      return type == ElementType.LONG ? asLong[0] : Double.doubleToRawLongBits(asDouble[0]);
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "allReduce", start);
    }
  }

  private Spare takeSpare() {
    check();
    Spare taken = spare;
    spare = null;
    return taken != null
        ? taken
        : new Spare(
            endpoint.protocols.collectives.newSchedule(),
            Span.allocate(ElementType.LONG, 1),
            Span.allocate(ElementType.DOUBLE, 1));
  }

  private void finish(Spare own, long signature) {
    endpoint.protocols.collectives.start(own.schedule(), signature);
    complete(own.schedule());
    spare = own;
  }

  @Override
  public final void barrier() {
    run(CollectivePlan.BARRIER);
  }

  @Override
  public final Event<Void> barrierAsync() {
    return start(CollectivePlan.BARRIER);
  }

  @Override
  public final void broadcast(Slice data, int root) {
    run(CollectivePlan.broadcast(this, data, root));
  }

  @Override
  public final Event<Void> broadcastAsync(Slice data, int root) {
    return start(CollectivePlan.broadcast(this, data, root));
  }

  @Override
  public final void reduce(Slice data, Op op, int root) {
    run(CollectivePlan.reduce(this, data, op, root));
  }

  @Override
  public final Event<Void> reduceAsync(Slice data, Op op, int root) {
    return start(CollectivePlan.reduce(this, data, op, root));
  }

  @Override
  public final void allReduce(Slice data, Op op) {
    run(CollectivePlan.allReduce(this, data, data, op));
  }

  @Override
  public final Event<Void> allReduceAsync(Slice data, Op op) {
    return start(CollectivePlan.allReduce(this, data, data, op));
  }

  @Override
  public final void allReduce(Slice in, Slice out, Op op) {
    run(CollectivePlan.allReduce(this, in, out, op));
  }

  @Override
  public final Event<Void> allReduceAsync(Slice in, Slice out, Op op) {
    return start(CollectivePlan.allReduce(this, in, out, op));
  }

  @Override
  public final void allReduce(Slice values, long[] indexes, Op op) {
    IndexedReduction.allReduce(this, values, indexes, op);
  }

  @Override
  public final void gather(Slice data, @Nullable Slice into, int root) {
    run(CollectivePlan.gather(this, data, into, root));
  }

  @Override
  public final Event<Void> gatherAsync(Slice data, @Nullable Slice into, int root) {
    return start(CollectivePlan.gather(this, data, into, root));
  }

  @Override
  public final void gather(Slice data, @Nullable Slice into, int root, int @Nullable [] counts) {
    run(CollectivePlan.gather(this, data, into, root, counts));
  }

  @Override
  public final Event<Void> gatherAsync(
      Slice data, @Nullable Slice into, int root, int @Nullable [] counts) {
    return start(CollectivePlan.gather(this, data, into, root, counts));
  }

  @Override
  public final void scatter(@Nullable Slice data, Slice into, int root) {
    run(CollectivePlan.scatter(this, data, into, root));
  }

  @Override
  public final Event<Void> scatterAsync(@Nullable Slice data, Slice into, int root) {
    return start(CollectivePlan.scatter(this, data, into, root));
  }

  @Override
  public final void scatter(@Nullable Slice data, Slice into, int root, int @Nullable [] counts) {
    run(CollectivePlan.scatter(this, data, into, root, counts));
  }

  @Override
  public final Event<Void> scatterAsync(
      @Nullable Slice data, Slice into, int root, int @Nullable [] counts) {
    return start(CollectivePlan.scatter(this, data, into, root, counts));
  }

  @Override
  public final void allGather(Slice data, Slice into) {
    run(CollectivePlan.allGather(this, data, into));
  }

  @Override
  public final Event<Void> allGatherAsync(Slice data, Slice into) {
    return start(CollectivePlan.allGather(this, data, into));
  }

  @Override
  public final void allGather(Slice data, Slice into, int[] counts) {
    run(CollectivePlan.allGather(this, data, into, counts));
  }

  @Override
  public final Event<Void> allGatherAsync(Slice data, Slice into, int[] counts) {
    return start(CollectivePlan.allGather(this, data, into, counts));
  }

  @Override
  public final void allToAll(Slice data, Slice into) {
    run(CollectivePlan.allToAll(this, data, into));
  }

  @Override
  public final Event<Void> allToAllAsync(Slice data, Slice into) {
    return start(CollectivePlan.allToAll(this, data, into));
  }

  @Override
  public final void allToAll(Slice data, int[] sendCounts, Slice into, int[] receiveCounts) {
    run(CollectivePlan.allToAll(this, data, sendCounts, into, receiveCounts));
  }

  @Override
  public final Event<Void> allToAllAsync(
      Slice data, int[] sendCounts, Slice into, int[] receiveCounts) {
    return start(CollectivePlan.allToAll(this, data, sendCounts, into, receiveCounts));
  }

  @Override
  public final <A> Map<Integer, A> sparseAllToAll(Map<Integer, Slice> to, Class<A> arrayType) {
    return SparseAllToAll.run(this, to, arrayType);
  }

  @Override
  public final void reduceScatter(Slice data, Slice into, Op op) {
    run(CollectivePlan.reduceScatter(this, data, into, op));
  }

  @Override
  public final Event<Void> reduceScatterAsync(Slice data, Slice into, Op op) {
    return start(CollectivePlan.reduceScatter(this, data, into, op));
  }

  @Override
  public final void reduceScatter(Slice data, Slice into, Op op, int[] counts) {
    run(CollectivePlan.reduceScatter(this, data, into, op, counts));
  }

  @Override
  public final Event<Void> reduceScatterAsync(Slice data, Slice into, Op op, int[] counts) {
    return start(CollectivePlan.reduceScatter(this, data, into, op, counts));
  }

  @Override
  public final void scan(Slice data, Op op) {
    run(CollectivePlan.scan(Call.SCAN, data, op));
  }

  @Override
  public final Event<Void> scanAsync(Slice data, Op op) {
    return start(CollectivePlan.scan(Call.SCAN, data, op));
  }

  @Override
  public final void exclusiveScan(Slice data, Op op) {
    run(CollectivePlan.scan(Call.EXCLUSIVE_SCAN, data, op));
  }

  @Override
  public final Event<Void> exclusiveScanAsync(Slice data, Op op) {
    return start(CollectivePlan.scan(Call.EXCLUSIVE_SCAN, data, op));
  }

  @Override
  public final <T> T broadcastObject(@Nullable T value, int root) {
    return new ObjectCollectives(this, Call.BROADCAST_OBJECT, member(root, "the root"))
        .broadcast(value);
  }

  @Override
  public final <T> List<T> gatherObject(T value, int root) {
    return new ObjectCollectives(this, Call.GATHER_OBJECT, member(root, "the root")).gather(value);
  }

  @Override
  public final <T> T scatterObject(@Nullable List<T> values, int root) {
    return new ObjectCollectives(this, Call.SCATTER_OBJECT, member(root, "the root"))
        .scatter(values);
  }

  @Override
  public final <T> List<T> allGatherObject(T value) {
    return new ObjectCollectives(this, Call.ALL_GATHER_OBJECT, Signature.NO_ROOT).gather(value);
  }

  @Override
  public final <T> List<T> allToAllObject(List<T> values) {
    return new ObjectCollectives(this, Call.ALL_TO_ALL_OBJECT, Signature.NO_ROOT).allToAll(values);
  }

  @Override
  public final <T> T allReduceObject(T value, BinaryOperator<T> op) {
    return new ObjectCollectives(this, Call.ALL_REDUCE_OBJECT, Signature.NO_ROOT)
        .allReduce(value, required(op, "op"));
  }
}
