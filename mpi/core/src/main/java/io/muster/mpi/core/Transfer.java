package io.muster.mpi.core;

import io.muster.Event;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What MPI calls a request. It is <em>active</em> from its start until a wait or a test has given
 * its receipt. A persistent one can then be started again. One thread at a time may wait for it.
 */
public final class Transfer {
  /** The null request, which is never active. */
  public static final Transfer NONE = new Transfer(null, null);

  /**
   * An operation under way.
   *
   * @param event null if the operation was complete at once
   * @param finish waits for the event, does any work that is left, and returns the receipt
   * @param cancel tries to cancel the operation, and tells whether that worked
   * @param needsWait whether the result reaches the program's buffer only when {@code finish} runs
   */
  public record Started(
      @Nullable Event<?> event,
      Supplier<Receipt> finish,
      BooleanSupplier cancel,
      boolean needsWait) {
    public static final Started COMPLETE = complete(Receipt.EMPTY);

    public static Started complete(Receipt receipt) {
      return new Started(null, () -> receipt, () -> false, false);
    }

    /** Returns an operation that has nothing left to do once its event is done. */
    public static Started of(Event<?> event) {
      return new Started(
          event,
          () -> {
            event.await();
            return Receipt.EMPTY;
          },
          event::cancel,
          false);
    }

    /** Waits for the operation and finishes it. */
    public Receipt await() {
      return finish.get();
    }

    /** Returns this operation, with one more step for when it has succeeded. */
    public Started then(Runnable step) {
      return new Started(
          event,
          () -> {
            Receipt receipt = finish.get();
            step.run();
            return receipt;
          },
          cancel,
          true);
    }
  }

  private final @Nullable Supplier<Started> starter;
  private volatile @Nullable Started started;
  private @Nullable Holds held;

  private Transfer(@Nullable Supplier<Started> starter, @Nullable Started started) {
    this.starter = starter;
    this.started = started;
  }

  public static Transfer of(Started started) {
    return new Transfer(null, started);
  }

  /** Returns an inactive request, each {@link #start} of which calls {@code starter}. */
  public static Transfer persistent(Supplier<Started> starter) {
    return new Transfer(starter, null);
  }

  /** Keeps a communicator open until this request is null or has been freed. Returns this. */
  public Transfer holding(Holds communicator) {
    communicator.acquire();
    held = communicator;
    return this;
  }

  /** Tells whether the request is neither active nor able to start again. */
  public boolean isNull() {
    return starter == null && started == null;
  }

  public boolean isActive() {
    return started != null;
  }

  public void start() {
    if (starter == null || isActive()) {
      throw ErrorClass.REQUEST.error("only a persistent request that is not active can be started");
    }
    started = starter.get();
  }

  /** Tells whether {@link #await} would return at once. */
  public boolean isDone() {
    Event<?> event = event();
    return event == null || event.isDone();
  }

  @Nullable Event<?> event() {
    Started current = started;
    return current == null ? null : current.event();
  }

  /** Waits for the operation, and leaves this request inactive even if the operation failed. */
  public Receipt await() {
    Started current = started;
    if (current == null) {
      return Receipt.EMPTY;
    }
    try {
      return current.await();
    } catch (CancellationException e) {
      return Receipt.CANCELLED;
    } finally {
      // An interrupt or a deadlock ends the wait, but not the operation.
      if (isDone()) {
        started = null;
        if (starter == null) {
          release();
        }
      }
    }
  }

  /**
   * Gives the request up. An operation that is under way goes on, and fails the job if it fails.
   * Throws if the operation's result would be lost without a wait.
   */
  public void free() {
    Started current = started;
    Event<?> event = event();
    if (current == null || event == null || event.isDone()) {
      await();
      release();
    } else if (current.needsWait()) {
      throw ErrorClass.REQUEST.error(
          "a collective that is under way cannot be freed; wait for it first");
    } else if (held != null) {
      Event<Receipt> unused =
          event.map(
              done -> {
                release();
                return current.await();
              });
    }
  }

  private void release() {
    Holds communicator = held;
    if (communicator != null) {
      held = null;
      communicator.release();
    }
  }

  /** Does what {@link #await} does if that takes no waiting, and otherwise returns null. */
  public @Nullable Receipt test() {
    return isDone() ? await() : null;
  }

  /** Does what {@link #test} does, but leaves this request active. */
  public @Nullable Receipt peek() {
    boolean active = isActive();
    Receipt receipt = test();
    if (active && receipt != null) {
      started = Started.complete(receipt);
    }
    return receipt;
  }

  /** Cancels the operation if it has not matched. Its receipt tells whether that worked. */
  public void cancel() {
    Started current = started;
    if (current != null) {
      boolean unused = current.cancel().getAsBoolean();
    }
  }
}
