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

  /** Outlasts the operation until the caller of a blocking run has read its outcome. */
  private boolean awaited;

  /** Make it under the lock. */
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

  /** The thread that completes it is in no call of its own, so arrows need a span to end on. */
  private Outcome done(O operation) {
    long start = tracer.now();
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
    // So that one which fails to begin is not used again.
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
