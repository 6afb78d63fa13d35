package io.muster.runtime.facade;

import io.muster.Event;
import io.muster.Op;
import io.muster.runtime.collective.Call;
import io.muster.runtime.collective.Collectives;
import io.muster.runtime.collective.Reductions;
import io.muster.runtime.collective.Schedule;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.OperationEvent;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.status.Tracer;
import org.jspecify.annotations.Nullable;

/** Runs the collective calls of one {@link CommunicatorFacade}, blocking or not. */
final class CollectiveCalls {
  private final Facade communicator;
  private final Collectives collectives;
  private final RankRun rankRun;
  private final Driver driver;
  private final Tracer tracer;

  /** What the last blocking call left for the next, so that a loop of them allocates nothing. */
  private @Nullable Spare spare;

  private record Spare(Schedule schedule, Span oneLong, Span oneDouble) {}

  CollectiveCalls(Facade communicator) {
    this.communicator = communicator;
    this.collectives = communicator.endpoint.protocols.collectives;
    this.rankRun = communicator.rankRun;
    this.driver = communicator.driver;
    this.tracer = communicator.tracer;
  }

  void run(CollectivePlan plan) {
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

  Event<Void> start(CollectivePlan plan) {
    long start = tracer.now();
    driver.lockOwn();
    try {
      communicator.check();
      Schedule schedule = collectives.newSchedule();
      OperationEvent<Void> pending = new OperationEvent<>(rankRun, schedule, () -> Outcome.DONE);
      plan.writeTo(schedule);
      collectives.start(schedule, plan.signature());
      return pending;
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), plan.call().toString(), start);
    }
  }

  long allReduce(long value, Op op) {
    return allReduce(ElementType.LONG, value, op);
  }

  double allReduce(double value, Op op) {
    return Double.longBitsToDouble(
        allReduce(ElementType.DOUBLE, Double.doubleToRawLongBits(value), op));
  }

  private long allReduce(ElementType type, long bits, Op op) {
    Reduction with = Facade.reduction(op).fitting(type);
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
    communicator.check();
    Spare taken = spare;
    spare = null;
    return taken != null
        ? taken
        : new Spare(
            collectives.newSchedule(),
            Span.allocate(ElementType.LONG, 1),
            Span.allocate(ElementType.DOUBLE, 1));
  }

  private void finish(Spare own, long signature) {
    collectives.start(own.schedule(), signature);
    communicator.complete(own.schedule());
    spare = own;
  }
}
