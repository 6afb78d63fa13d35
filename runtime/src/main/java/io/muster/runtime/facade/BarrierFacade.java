package io.muster.runtime.facade;

import io.muster.Barrier;
import io.muster.Event;
import io.muster.runtime.barrier.Barriers;
import io.muster.runtime.barrier.Seat;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Need;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import java.util.List;

/** A {@link Barrier} in a user's hands: the one that its rank made, or a copy that travelled. */
final class BarrierFacade<T> extends Facade implements Barrier<T> {

  private final Seat seat;
  private final boolean original;

  BarrierFacade(Endpoint endpoint, Seat seat, boolean original) {
    super(endpoint, "barrier");
    this.seat = seat;
    this.original = original;
  }

  Travel.BarrierName name() {
    return new Travel.BarrierName(endpoint.name(), seat.id());
  }

  @Override
  public void arrive(long generation, T value) {
    Result encoded = Result.encode(participant, value);
    locked(
        () -> {
          pace(() -> seat.lead() > MAX_AHEAD || endpoint.barriers.unanswered() > MAX_AHEAD);
          check(generation);
          seat.arrive(generation, encoded);
        });
  }

  @Override
  public void arrive(long generation, T value, Event<?> after) {
    Promise<?> precondition = Promise.of(after);
    Result encoded = Result.encode(participant, value);
    locked(
        () -> {
          check(generation);
          seat.arriveAfter(generation, encoded, precondition);
        });
  }

  @Override
  public void adjust(long generation, int delta) {
    Promise<Void> applied =
        new Promise<>(participant, () -> Need.of("adjust", endpoint.ids(List.of(Barriers.OWNER))));
    locked(
        () -> {
          check(generation);
          seat.adjust(endpoint.requests.open(Barriers.OWNER, applied), generation, delta);
        });
    await(applied, "adjust");
  }

  @Override
  public Event<T> result(long generation) {
    return locked(
        () -> {
          check(generation);
          return seat.result(generation);
        });
  }

  @Override
  public void release(long generation) {
    locked(
        () -> {
          check(generation);
          seat.release(generation);
        });
  }

  @Override
  public T arriveAndAwait(T value) {
    Result encoded = Result.encode(participant, value);
    long start = tracer.now();
    Promise<T> result;
    driver.lock();
    try {
      long generation = seat.nextArrival();
      check(generation);
      result = seat.await(generation);
      seat.arrive(generation, encoded);
      driver.await(result, Driver.FOREVER);
      seat.releaseQuietly(generation);
      participant.checkAlive();
    } finally {
      driver.unlock();
      tracer.span(participant.id(), "arriveAndAwait", start);
    }
    return result.await();
  }

  @Override
  public void close() {
    locked(
        () -> {
          closed = true;
          if (original) {
            seat.close();
          }
        });
  }

  private void check(long generation) {
    if (generation < 0) {
      throw new IllegalArgumentException("generations count from 0, but this one is " + generation);
    }
    check();
    seat.checkAlive();
  }
}
