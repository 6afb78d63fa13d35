package io.muster.runtime.facade;

import io.muster.Barrier;
import io.muster.Event;
import io.muster.runtime.barrier.BarrierMember;
import io.muster.runtime.barrier.Barriers;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.WaitReason;
import java.util.List;
import java.util.function.Consumer;

/**
 * A {@link Barrier} in a user's hands. It is either the original that this rank made, or a copy
 * that came inside a task or a message.
 */
final class BarrierFacade<T> extends Facade implements Barrier<T> {

  private final BarrierMember barrierMember;
  private final boolean original;

  BarrierFacade(Endpoint endpoint, BarrierMember barrierMember, boolean original) {
    super(endpoint, "barrier");
    this.barrierMember = barrierMember;
    this.original = original;
  }

  CommunicatorHandles.BarrierName name() {
    return new CommunicatorHandles.BarrierName(endpoint.name(), barrierMember.id());
  }

  @Override
  public void arrive(long generation, T value) {
    withEncoded(
        value,
        encoded -> {
          pace(
              () ->
                  barrierMember.lead() > MAX_AHEAD
                      || endpoint.protocols.serving().barriers.unanswered() > MAX_AHEAD);
          do {
            check(generation);
          } while (endpoint
              .protocols
              .serving()
              .throttle
              .await(barrierMember.room(generation, encoded)));
          barrierMember.arrive(generation, encoded);
        });
  }

  @Override
  public void arrive(long generation, T value, Event<?> after) {
    Promise<?> precondition = Promise.of(after);
    withEncoded(
        value,
        encoded -> {
          check(generation);
          barrierMember.arriveAfter(generation, encoded, precondition);
        });
  }

  /**
   * Encodes the value, and arrives with it under the lock. If the value did not fit the heap, the
   * arrival carries that failure, and this method then throws it too.
   */
  private void withEncoded(T value, Consumer<Result> arrive) {
    Result encoded = Result.encodeOrFail(rankRun, value);
    locked(() -> arrive.accept(encoded));
    if (encoded.failure() != null) {
      throw encoded.failure().toException(rankRun.codec());
    }
  }

  @Override
  public void adjust(long generation, int delta) {
    Promise<Void> applied =
        new Promise<>(
            rankRun, () -> WaitReason.of("adjust", endpoint.ids(List.of(Barriers.OWNER))));
    locked(
        () -> {
          check(generation);
          barrierMember.adjust(
              endpoint.protocols.serving().requests.open(Barriers.OWNER, applied),
              generation,
              delta);
        });
    await(applied, "adjust");
  }

  @Override
  public Event<T> result(long generation) {
    return locked(
        () -> {
          check(generation);
          return barrierMember.result(generation);
        });
  }

  @Override
  public void release(long generation) {
    locked(
        () -> {
          check(generation);
          barrierMember.release(generation);
        });
  }

  @Override
  public T arriveAndAwait(T value) {
    Result encoded = Result.encodeOrFail(rankRun, value);
    long start = tracer.now();
    Promise<T> result;
    driver.lock();
    try {
      long generation = barrierMember.nextArrival();
      check(generation);
      result = barrierMember.await(generation);
      barrierMember.arrive(generation, encoded);
      driver.await(result, Driver.FOREVER);
      barrierMember.releaseQuietly(generation);
      rankRun.checkAlive();
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), "arriveAndAwait", start);
    }
    return result.await();
  }

  @Override
  public void close() {
    locked(
        () -> {
          closed = true;
          if (original) {
            barrierMember.close();
          }
        });
  }

  private void check(long generation) {
    if (generation < 0) {
      throw new IllegalArgumentException("generations count from 0, but this one is " + generation);
    }
    check();
    barrierMember.checkAlive();
  }
}
