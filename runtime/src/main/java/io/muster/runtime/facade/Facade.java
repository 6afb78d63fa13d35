package io.muster.runtime.facade;

import io.muster.DeadlockException;
import io.muster.WaitInterruptedException;
import io.muster.runtime.codec.Handle;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.run.Participant;
import io.muster.runtime.status.Tracer;
import io.muster.runtime.transport.Transport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the objects in users' hands share. A call checks its arguments and runs user code first,
 * then takes the lock, starts a protocol's operation and perhaps waits for it.
 */
abstract class Facade implements Handle {
  /** A caller that does not wait for what it starts is slowed past so many queued messages. */
  private static final int MAX_BACKLOG = 4096;

  /** And past so many tasks, generations or one-sided operations that are not finished. */
  static final int MAX_AHEAD = 8192;

  private static final int BRAKE_EVERY = 1024;
  private static final long BRAKE_NANOS = 50_000_000;

  final Endpoint endpoint;
  final Participant participant;
  final Driver driver;
  final Tracer tracer;

  /** Whether a task made this, in which case it outlives the rank's program. */
  final boolean ofTask;

  private final String noun;
  boolean closed;
  private int sinceBrake;

  Facade(Endpoint endpoint, String noun) {
    this.endpoint = endpoint;
    this.participant = endpoint.scope();
    this.driver = participant.driver();
    this.tracer = participant.engine().tracer();
    this.ofTask = driver.onWorker();
    this.noun = noun;
  }

  /** Call it under the lock. Throws if this handle can make no calls, even about failures. */
  final void checkOpen() {
    endpoint.checkNotEnded();
    if (closed) {
      throw new IllegalStateException("this " + noun + " is closed");
    }
    // Or else a stray thread could keep the run from ever ending.
    if (participant.hasReturned() && !ofTask && !driver.onWorker()) {
      throw new IllegalStateException(
          "the program of rank %d has returned, so only its tasks can use this %s"
              .formatted(participant.id(), noun));
    }
  }

  /** Call it under the lock. Throws if this handle cannot communicate. */
  final void check() {
    checkOpen();
    endpoint.check();
  }

  final <T> T locked(Supplier<T> body) {
    return driver.lockedGet(body);
  }

  final void locked(Runnable body) {
    driver.locked(body);
  }

  /** Call it under the lock. Waits for an operation, and leaves its buffers free come what may. */
  final void complete(Operation operation) {
    if (!operation.isSettled()) {
      try {
        driver.await(operation, Driver.FOREVER);
      } catch (WaitInterruptedException | DeadlockException | IllegalStateException stopped) {
        if (!operation.isSettled()) {
          operation.abandon(stopped);
          driver.awaitUninterruptibly(operation);
        }
        if (operation.hasFailed()) {
          participant.checkAlive();
          throw stopped;
        }
      }
    }
    RuntimeException failure = operation.failure();
    if (failure != null) {
      participant.checkAlive();
      throw Outcome.here(failure);
    }
  }

  /** Awaits an event on behalf of a blocking call, without the lock. */
  final <T> T await(Promise<T> promise, String call) {
    long start = tracer.now();
    try {
      return promise.await();
    } catch (RuntimeException e) {
      participant.checkAlive();
      throw e;
    } finally {
      tracer.span(participant.id(), call, start);
    }
  }

  /**
   * Call it under the lock, before starting something that the caller need not wait for. It holds
   * the caller until the links have room, and now and then for a moment while the other end is
   * {@code behind}. That one cannot be waited for: it may need this caller to go on.
   */
  final void pace(BooleanSupplier behind) {
    Transport transport = participant.engine().transport();
    if (++sinceBrake >= BRAKE_EVERY) {
      sinceBrake = 0;
      driver.pause(
          () -> transport.backlog() < MAX_BACKLOG || endpoint.refusal() != null, Driver.FOREVER);
      driver.pause(() -> !behind.getAsBoolean(), BRAKE_NANOS);
    }
  }

  final int member(int rank, String role) {
    if (rank < 0 || rank >= endpoint.size()) {
      throw new IllegalArgumentException(
          "%s is %d, but the ranks here are 0 to %d".formatted(role, rank, endpoint.size() - 1));
    }
    return rank;
  }

  static <T> T required(@Nullable T argument, String name) {
    if (argument == null) {
      throw new IllegalArgumentException(name + " is null");
    }
    return argument;
  }
}
