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

/**
 * The implementation of every {@link Event}. It is thread-safe by itself, with or without the
 * runtime's lock.
 *
 * <p>A protocol {@linkplain #settle settles} the promise once, with an {@link Outcome}. The
 * settling thread then runs the promise's {@linkplain Listener listeners}, which wake waiting
 * threads, settle derived events, and hand users' callbacks to the workers. A user's thread that
 * awaits the promise waits through the {@link Driver} of the promise's rank.
 *
 * <p>If the promise fails and the program has shown no interest in it, the promise enters the
 * failure in its rank's {@link UnseenFailures}.
 */
public class Promise<T> implements Event<T>, Awaitable, Handle {
  /** The rank that this event belongs to. Null only if the promise is settled from the start. */
  private final @Nullable Scope home;

  private final Supplier<WaitReason> waitReason;
  private volatile @Nullable Outcome outcome;
  private volatile boolean observed;

  /** Whether {@link #attend} has been called, so that a failure does not count as unseen. */
  private volatile boolean attended;

  /**
   * Whether the outcome is a failure, or is about to be. A failing thread sets this flag and then
   * reads the two flags above. An awaiting thread sets one of those and then reads this one. So at
   * least one of the threads sees the other, and a success needs no lock for the count.
   */
  private volatile boolean failing;

  /**
   * Whether this event counts in its rank's {@link UnseenFailures}. Guarded by this object's
   * monitor.
   */
  private boolean unseen;

  /** Most promises have one listener at most, which then needs no list. */
  private @Nullable Listener first;

  private @Nullable Set<Listener> others;

  /**
   * Hears that a promise has settled. It runs on the settling thread, which may hold any job's
   * lock, so it must run no user code and take no lock of the runtime.
   */
  public interface Listener {
    /**
     * Returns null, or a dependent promise that this listener has {@linkplain #set set}. The caller
     * then runs the listeners of that promise.
     */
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

  /**
   * Settles the promise, or returns false if it was settled before. Dependent promises are settled
   * in a loop, so a long chain of them needs no stack.
   */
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
      // The listeners may never hear of the outcome now, so the runtime must fail.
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

  /**
   * Runs one listener. If the listener sets another promise, adds that promise to {@code due}, the
   * queue of promises whose listeners have yet to run. Returns the queue.
   */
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
      // Count the failure first, because a thread that sees the outcome may end the run.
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
      // The failing thread holds the monitor until it has set the outcome.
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

  /**
   * Runs once the outcome is set, to let go of what only a pending promise needs. An override must
   * not take the runtime's lock.
   */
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

  @SuppressWarnings("ReferenceEquality") // Listeners are compared by identity.
  final synchronized void forget(Listener listener) {
    if (outcome == null && first == listener) {
      first = null;
    } else if (outcome == null && others != null) {
      others.remove(listener);
      others = others.isEmpty() ? null : others;
    }
  }

  /**
   * Runs an action under a rank's lock once this promise is settled, but never within this call.
   * The returned runnable takes the action back, if the promise is still pending.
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

  /**
   * Says that somebody waits for the outcome. A promise that has to ask another rank for its
   * outcome overrides this to ask. Any thread may call it, with or without a lock.
   */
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
   * Runs a callback on a worker once this promise is settled, or on the calling thread if it is
   * settled already. The returned runnable takes the callback back.
   *
   * @param onEscape is called, without the lock, if the callback itself throws on the worker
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
