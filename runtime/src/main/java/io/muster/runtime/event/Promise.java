package io.muster.runtime.event;

import io.muster.Event;
import io.muster.TaskFailedException;
import io.muster.runtime.codec.Handle;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The implementation of every {@link Event}. Thread-safe by itself, with or without the lock. */
public class Promise<T> implements Event<T>, Awaitable, Handle {
  /** Null only if the promise is settled from the start. */
  private final @Nullable Scope home;

  private final Supplier<WaitReason> waitReason;
  private volatile @Nullable Outcome outcome;
  private volatile boolean observed;

  /** Whether a failure is somebody's concern, though nobody has asked for the outcome. */
  private volatile boolean attended;

  /**
   * Set before the two flags above are read, and read after either is set. So a failure and an
   * {@code await} that race never both miss each other, and success costs no lock.
   */
  private volatile boolean failing;

  /**
   * Whether it counts among its rank's {@link UnseenFailures}. Guarded by this object's monitor.
   */
  private boolean unseen;

  /** Most promises have one listener at most, which then needs no list. */
  private @Nullable Listener first;

  private @Nullable Set<Listener> others;

  /** Runs on the settling thread, which may hold any job's lock: no user code, and no locking. */
  public interface Listener {
    /** Returns a promise that this has {@linkplain #set set}, whose listeners are still to run. */
    @Nullable Promise<?> onSettled(Outcome outcome);
  }

  public Promise(@Nullable Scope home, Supplier<WaitReason> waitReason) {
    this.home = home;
    this.waitReason = waitReason;
  }

  public static <T> Promise<T> settled(@Nullable Scope home, Outcome outcome) {
    Promise<T> promise = new Promise<>(home, () -> WaitReason.of("an event", List.of()));
    promise.outcome = outcome;
    if (outcome.hasFailed()) {
      promise.recount(outcome);
    }
    return promise;
  }

  public static Promise<?> of(Event<?> event) {
    if (event instanceof Promise<?> promise) {
      return promise;
    }
    if (event instanceof Handle standIn && standIn.original() instanceof Promise<?> promise) {
      return promise;
    }
    throw new IllegalArgumentException("expected an event that Muster made, but got " + event);
  }

  /** Settles the promise unless it is settled, and tells which. Chains use no stack. */
  public final boolean settle(Outcome result) {
    try {
      if (!set(result)) {
        return false;
      }
      // Nobody adds or removes a listener once the outcome is set.
      if (first != null || others != null) {
        runListeners();
      }
      return true;
    } catch (VirtualMachineError e) {
      // Those who listen may never hear.
      if (home != null) {
        home.driver().root.failure = e;
      }
      throw e;
    }
  }

  private void runListeners() {
    ArrayDeque<Promise<?>> due = null;
    for (Promise<?> next = this; next != null; next = due == null ? null : due.poll()) {
      Listener oldest = next.first;
      Set<Listener> rest = next.others;
      next.first = null;
      next.others = null;
      if (oldest != null) {
        due = next.run(oldest, due);
      }
      if (rest != null) {
        for (Listener listener : rest) {
          due = next.run(listener, due);
        }
      }
    }
  }

  /** Returns the promises whose listeners are due, with the one that this listener sets. */
  private @Nullable ArrayDeque<Promise<?>> run(
      Listener listener, @Nullable ArrayDeque<Promise<?>> due) {
    Promise<?> dependent = listener.onSettled(settledOutcome());
    if (dependent == null) {
      return due;
    }
    ArrayDeque<Promise<?>> more = due == null ? new ArrayDeque<>(2) : due;
    more.add(dependent);
    return more;
  }

  public final void refuse(RuntimeException own) {
    settle(Outcome.refused(own));
  }

  final boolean set(Outcome result) {
    synchronized (this) {
      if (outcome != null) {
        return false;
      }
      // First, because a thread that sees the outcome may end the run.
      if (result.hasFailed()) {
        recount(result);
      }
      outcome = result;
    }
    onSet();
    return true;
  }

  /** Says that a failure of this event is known, or does not matter. */
  public final void attend() {
    attended = true;
    onAttended();
  }

  private void onAttended() {
    if (failing) {
      // The monitor is held until the outcome is set.
      synchronized (this) {
        recount(settledOutcome());
      }
    }
  }

  private synchronized void recount(Outcome result) {
    failing = true;
    boolean due = !observed && !attended && result.isFault();
    UnseenFailures failures = due == unseen || home == null ? null : home.unseenFailures();
    if (failures != null) {
      unseen = due;
      result.countUnseen(failures, due ? 1 : -1);
    }
  }

  /** Lets go of what only a pending promise needs. It must not take the runtime's lock. */
  protected void onSet() {}

  /** Adds a listener, or returns false because the promise is settled. */
  final synchronized boolean listen(Listener listener) {
    if (outcome != null) {
      return false;
    } else if (first == null && others == null) {
      first = listener;
    } else {
      others = others != null ? others : new LinkedHashSet<>(4);
      others.add(listener);
    }
    return true;
  }

  @SuppressWarnings("ReferenceEquality") // The very listener.
  final synchronized void forget(Listener listener) {
    if (outcome == null && first == listener) {
      first = null;
    } else if (outcome == null && others != null) {
      others.remove(listener);
      others = others.isEmpty() ? null : others;
    }
  }

  /**
   * Runs an action under a rank's lock once this is settled, and never within this call. Returns
   * what detaches the action while this is pending.
   */
  public final Runnable then(Scope scope, Runnable action) {
    demand();
    Listener listener =
        result -> {
          scope.driver().post(action);
          return null;
        };
    if (!listen(listener)) {
      scope.driver().post(action);
    }
    return () -> forget(listener);
  }

  /** Says that someone wants the outcome. */
  public final void demand() {
    observed = true;
    onAttended();
    watch();
  }

  /** Tells whether anyone has asked for the outcome. */
  public final boolean isObserved() {
    return observed;
  }

  public final Outcome settledOutcome() {
    return Objects.requireNonNull(outcome);
  }

  /** Returns the rank whose codec reads the outcome. */
  public final @Nullable Scope home() {
    return home;
  }

  @Override
  public final T await() {
    return await(Driver.FOREVER);
  }

  @Override
  public final T await(Duration timeout) {
    boolean endless = timeout.toSeconds() >= Long.MAX_VALUE / 2_000_000_000L;
    return await(endless ? Driver.FOREVER : timeout.isNegative() ? 0 : timeout.toNanos());
  }

  private T await(long timeoutNanos) {
    demand();
    if (outcome == null) {
      Driver driver = Objects.requireNonNull(home).driver();
      driver.lockOwn();
      try {
        driver.await(this, timeoutNanos);
      } catch (VirtualMachineError e) {
        driver.root.failure = e;
        throw e;
      } finally {
        driver.unlock();
      }
    }
    return value();
  }

  /** Returns the value of a settled promise, or throws. Never call it under the lock. */
  @SuppressWarnings({"unchecked", "NullAway"}) // T may be Void.
  protected T value() {
    return (T) settledOutcome().get(home);
  }

  /**
   * Encodes a settled promise's value for a task that captured it. Never call it under the lock.
   */
  public final Result encodeValue(Scope scope) {
    return settledOutcome().unlessUnchanged(Result.encode(scope, value()));
  }

  @Override
  public final boolean isDone() {
    if (outcome == null && home != null) {
      watch();
      home.driver().pollOnce();
    }
    return outcome != null;
  }

  /** Makes sure that the promise will settle. Any thread may call it, with or without a lock. */
  protected void watch() {}

  @Override
  public final boolean cancel() {
    return cancel(false);
  }

  @Override
  public final boolean cancel(boolean interrupt) {
    attend();
    return tryCancel(interrupt);
  }

  protected boolean tryCancel(boolean interrupt) {
    return false;
  }

  protected final boolean cancelHere() {
    return settle(Outcome.failed(new CancellationException("the event was cancelled")));
  }

  @Override
  public final <U> Event<U> map(Function<? super T, ? extends U> f) {
    Objects.requireNonNull(f, "f");
    DerivedEvent<U> mapped = new DerivedEvent<>(List.of(this));
    mapped.detachBy(
        onWorker(
            () -> {
              if (!mapped.isSettled()) {
                mapped.settle(apply(f));
              }
            },
            mapped::refuse));
    return mapped;
  }

  private Outcome apply(Function<? super T, ?> f) {
    try {
      return hasFailed() ? settledOutcome() : Outcome.value(f.apply(value()));
    } catch (Throwable thrown) {
      return Outcome.thrownBy("the function given to map", thrown, home);
    }
  }

  @Override
  public final CompletableFuture<T> toFuture() {
    CompletableFuture<T> future = new CompletableFuture<>();
    Runnable unused =
        onWorker(
            () -> {
              try {
                future.complete(value());
              } catch (Throwable thrown) {
                future.completeExceptionally(thrown);
              }
            },
            future::completeExceptionally);
    return future;
  }

  /**
   * Runs a callback once this is settled, and returns what detaches it.
   *
   * @param onEscape hears, off the lock, if the callback failed even to report a failure
   */
  private Runnable onWorker(Runnable callback, Consumer<RuntimeException> onEscape) {
    demand();
    Scope scope = home;
    if (outcome != null || scope == null) {
      callback.run();
      return () -> {};
    }
    Runnable guarded =
        () -> {
          try {
            callback.run();
          } catch (Throwable escaped) {
            onEscape.accept(new TaskFailedException("a callback failed", escaped));
          }
        };
    return then(scope, Work.of(scope, guarded)::submit);
  }

  @Override
  public final boolean isSettled() {
    return outcome != null;
  }

  @Override
  public final boolean hasFailed() {
    Outcome result = outcome;
    return result != null && result.hasFailed();
  }

  @Override
  public final Runnable wakeOnSettling(Thread thread) {
    Listener waker =
        result -> {
          LockSupport.unpark(thread);
          return null;
        };
    listen(waker);
    return () -> forget(waker);
  }

  @Override
  public WaitReason waitReason() {
    return waitReason.get();
  }

  @Override
  public @Nullable Scope scope() {
    return home;
  }
}
