package io.muster.runtime.facade;

import io.muster.DeadlockException;
import io.muster.Op;
import io.muster.Slice;
import io.muster.WaitInterruptedException;
import io.muster.runtime.codec.Handle;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.Opaque;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.OutOfHeapException;
import io.muster.runtime.event.Promise;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.status.Activities;
import io.muster.runtime.status.Tracer;
import io.muster.runtime.transport.Transport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The base of the objects that users hold, such as a communicator or a window. A call first checks
 * its arguments and runs any user code, such as serializers. It then takes the lock, starts an
 * operation of a protocol, and perhaps waits for that operation.
 */
abstract class Facade implements Handle {
  /** {@link #pace} slows a caller while this many messages are queued for the links. */
  private static final int MAX_BACKLOG = 4096;

  /**
   * A caller is also slowed past this many unfinished tasks, barrier generations or one-sided
   * operations.
   */
  static final int MAX_AHEAD = 8192;

  private static final int THROTTLE_EVERY = 1024;
  private static final long THROTTLE_NANOS = 50_000_000;

  final Endpoint endpoint;
  final RankRun rankRun;
  final Driver driver;
  final Tracer tracer;

  /** Whether a task made this facade. Such a facade stays usable after the program has returned. */
  boolean ofTask;

  private final String noun;
  boolean closed;
  private int sinceThrottle;

  Facade(Endpoint endpoint, String noun) {
    this.endpoint = endpoint;
    this.rankRun = RankRun.of(endpoint);
    this.driver = rankRun.driver();
    this.tracer = rankRun.engine().tracer();
    this.ofTask = driver.onWorker();
    this.noun = noun;
    Activities profile = tracer.profile();
    if (profile != null) {
      int id = rankRun.id();
      endpoint
          .mailbox()
          .countBytesWith((to, bytes) -> profile.onSent(id, endpoint.group().get(to).id(), bytes));
    }
  }

  /**
   * Throws if this handle can make no calls at all, not even those that deal with failures. Call it
   * under the lock.
   */
  final void checkOpen() {
    endpoint.checkNotEnded();
    if (closed) {
      throw new IllegalStateException("this " + noun + " is closed");
    }
    // Otherwise a thread that the program left behind could keep the run from ever ending.
    if (rankRun.hasReturned() && !ofTask && !driver.onWorker()) {
      throw new IllegalStateException(
          "the program of rank %s has returned, so only its tasks can use this %s"
              .formatted(rankRun.id(), noun));
    }
  }

  /** Call it under the lock. Throws if this handle cannot communicate. */
  final void check() {
    checkOpen();
    endpoint.check();
    rankRun.hasCommunicated |= !ofTask;
  }

  final <T> T locked(Supplier<T> body) {
    return driver.lockedGet(body);
  }

  final void locked(Runnable body) {
    driver.locked(body);
  }

  /**
   * Waits for an operation, and throws if it fails. If the wait is interrupted, the operation is
   * abandoned first, so the user's buffers are free when this method ends. Call it under the lock.
   */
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
          rankRun.checkAlive();
          throw stopped;
        }
      }
    }
    RuntimeException failure = operation.failure();
    if (failure != null) {
      rankRun.checkAlive();
      throw Failure.copyOf(failure);
    }
  }

  /** Awaits an event on behalf of a blocking call, without the lock. */
  final <T> T await(Promise<T> promise, String call) {
    long start = tracer.now();
    try {
      return promise.await();
    } catch (RuntimeException e) {
      rankRun.checkAlive();
      throw e;
    } finally {
      tracer.span(rankRun.id(), call, start);
    }
  }

  /**
   * Slows a caller that starts operations without waiting for them. Now and then it holds the
   * caller for a moment, if the links are full or the other end is {@code behind}. That keeps the
   * queues short, long before they reach their limits in bytes. Call it under the lock, before
   * starting the operation.
   */
  final void pace(BooleanSupplier behind) {
    Transport transport = rankRun.engine().transport();
    if (++sinceThrottle >= THROTTLE_EVERY) {
      sinceThrottle = 0;
      driver.pause(
          () -> transport.backlog() < MAX_BACKLOG && !behind.getAsBoolean(), THROTTLE_NANOS);
    }
  }

  /** Returns the data, or a copy if receiving {@code into} might change it. */
  final Span apart(Span data, Span into) {
    try {
      return data.apartFrom(into);
    } catch (OutOfMemoryError e) {
      throw new OutOfHeapException("rank " + rankRun.id(), data.bytes(), e);
    }
  }

  final int member(int rank, String role) {
    if (rank < 0 || rank >= endpoint.size()) {
      throw new IllegalArgumentException(
          "%s is %s, but the ranks here are 0 to %s".formatted(role, rank, endpoint.size() - 1));
    }
    return rank;
  }

  static <T> T required(@Nullable T argument, String name) {
    if (argument == null) {
      throw new IllegalArgumentException(name + " is null");
    }
    return argument;
  }

  static Span span(@Nullable Slice slice) {
    if (slice == null) {
      throw new IllegalArgumentException("this rank needs a slice for this call, but got null");
    }
    return Opaque.contentOf(slice);
  }

  static Reduction reduction(@Nullable Op op) {
    if (op == null) {
      throw new IllegalArgumentException("this call needs an op, but got null");
    }
    return Opaque.contentOf(op);
  }
}
