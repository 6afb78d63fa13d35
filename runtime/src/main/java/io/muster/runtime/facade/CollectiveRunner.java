package io.muster.runtime.facade;

import io.muster.Event;
import io.muster.Op;
import io.muster.runtime.collective.CollectiveKind;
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
final class CollectiveRunner {
  private final Facade communicator;
  private final Collectives collectives;
  private final RankRun rankRun;
  private final Driver driver;
  private final Tracer tracer;

  /** Schedules that have succeeded are used again, so that a loop of calls allocates none. */
  private final Spares<Schedule> schedules;

  /** The one-element spans of the last scalar reduction, for the next one to use. */
  private @Nullable Scalars spareScalars;

  private record Scalars(Span oneLong, Span oneDouble) {}

  CollectiveRunner(Facade communicator) {
    this.communicator = communicator;
    this.collectives = communicator.endpoint.protocols.collectives;
    this.rankRun = communicator.rankRun;
    this.driver = communicator.driver;
    this.tracer = communicator.tracer;
    this.schedules = new Spares<>(collectives::newSchedule);
  }

  void run(CollectiveCall call) {
    long start = tracer.now();
    driver.lockOwn();
    try {
      Schedule schedule = takeSchedule();
      call.writeTo(schedule);
      finish(schedule, call.signature());
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), call.kind().toString(), start);
    }
  }

  Event<Void> start(CollectiveCall call) {
    long start = tracer.now();
    driver.lockOwn();
    try {
      Schedule schedule = takeSchedule();
      // Before the event is made, which counts as pending until it settles.
      collectives.checkRoom();
      OperationEvent<Void> pending =
          new OperationEvent<>(rankRun, schedule, () -> onDone(schedule));
      call.writeTo(schedule);
      collectives.start(schedule, call.signature());
      return pending;
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), call.kind().toString(), start);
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
      Schedule schedule = takeSchedule();
      Scalars own = takeScalars();
      long[] asLong = (long[]) own.oneLong().array();
      double[] asDouble = (double[]) own.oneDouble().array();
      asLong[0] = bits;
      asDouble[0] = Double.longBitsToDouble(bits);
      Span one = type == ElementType.LONG ? own.oneLong() : own.oneDouble();
      long signature =
          Signature.of(CollectiveKind.ALL_REDUCE, Signature.NO_ROOT, with.operator(), type, 1);
      if (!schedule.recall(signature, one, one, with)) {
        Reductions.allReduce(schedule, one, one, with);
      }
      finish(schedule, signature);
      spareScalars = own;
      return type == ElementType.LONG ? asLong[0] : Double.doubleToRawLongBits(asDouble[0]);
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "allReduce", start);
    }
  }

  private Scalars takeScalars() {
    Scalars taken = spareScalars;
    spareScalars = null;
    return taken != null
        ? taken
        : new Scalars(Span.allocate(ElementType.LONG, 1), Span.allocate(ElementType.DOUBLE, 1));
  }

  private Schedule takeSchedule() {
    communicator.check();
    return schedules.take();
  }

  private void finish(Schedule schedule, long signature) {
    collectives.start(schedule, signature);
    communicator.complete(schedule);
    schedules.give(schedule);
  }

  private Outcome onDone(Schedule schedule) {
    schedules.give(schedule);
    return Outcome.DONE;
  }
}
