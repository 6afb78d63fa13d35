package io.muster.runtime.facade;

import io.muster.Event;
import io.muster.Exchange;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.OperationEvent;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.matching.Messaging;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@link Exchange} in a user's hands: one operation, which is started again for each run. */
abstract class ExchangeFacade<O extends Operation> extends Facade implements Exchange {
  private final Facade communicator;
  private final String call;
  private final Messaging messaging;
  private final List<Span> received;
  private @Nullable O last;

  /**
   * Whether a blocking run is in progress. This stays set after the operation has settled, until
   * the caller has read the outcome.
   */
  private boolean awaited;

  /** Call this constructor under the lock. */
  ExchangeFacade(Facade communicator, String call, Messaging messaging, List<Span> received) {
    super(communicator.endpoint, "exchange");
    communicator.checkOpen();
    this.communicator = communicator;
    this.call = call;
    this.messaging = messaging;
    this.received = received;
    messaging.expectRepeatedly(received);
  }

  abstract O newOperation();

  abstract void begin(O operation);

  void onSuccess(O operation) {}

  @Override
  public final void run() {
    long start = tracer.now();
    driver.lockOwn();
    try {
      O operation = next();
      operation.observe(null);
      begin(operation);
      last = operation;
      awaited = true;
      try {
        complete(operation);
      } finally {
        awaited = false;
      }
      onSuccess(operation);
    } catch (VirtualMachineError e) {
      driver.root.failure = e;
      throw e;
    } finally {
      driver.unlock();
      tracer.span(rankRun.id(), call, start);
    }
  }

  @Override
  public final Event<Void> start() {
    return driver.ownLockedGet(
        () -> {
          long start = tracer.now();
          O operation = next();
          Event<Void> pending = new OperationEvent<>(rankRun, operation, () -> done(operation));
          begin(operation);
          last = operation;
          tracer.span(rankRun.id(), call, start);
          return pending;
        });
  }

  /**
   * Ends an asynchronous run. The thread that does so may be in no call of Muster, so this draws a
   * span on which the trace's arrows can end.
   */
  private Outcome done(O operation) {
    long start = tracer.nowIfDrawing();
    onSuccess(operation);
    tracer.drawOnly(rankRun.id(), "received", start);
    return Outcome.DONE;
  }

  private O next() {
    checkOpen();
    communicator.check();
    O operation = last;
    if (awaited || (operation != null && !operation.isSettled())) {
      throw new IllegalStateException("the last run of this exchange is still under way");
    }
    // If the operation fails to begin, it must not be used again.
    last = null;
    return operation == null || operation.hasFailed() ? newOperation() : operation;
  }

  @Override
  public final void close() {
    locked(
        () -> {
          if (!closed) {
            closed = true;
            messaging.expectNoLonger(received);
          }
        });
  }
}
