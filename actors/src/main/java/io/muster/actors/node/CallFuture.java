package io.muster.actors.node;

import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.threads.LogContext;
import io.muster.runtime.run.CallRequest;
import io.muster.runtime.run.OutgoingCall;
import io.muster.runtime.run.Run.Conclusion;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The future of a call. Completing it in any way stops what is left of the call.
 *
 * <p>A call concludes under the runtime's lock, where neither serializers nor the future's
 * dependents may run. So another thread must decode the results and complete the future. If a
 * thread is waiting for this future, that thread does it, so that one thread wakes instead of two.
 * Otherwise a callback thread does it, with the caller's MDC.
 */
final class CallFuture<R> extends CompletableFuture<R> {
  private static final Object CONCLUDED = new Object();

  private final NodeCalls calls;
  private final OutgoingCall call;
  private final List<CallRequest.LogEntry> logContext;
  private final Function<Conclusion, R> decode;

  /** The thread that has offered to complete this future, until the call is {@link #CONCLUDED}. */
  private final AtomicReference<@Nullable Object> waiter = new AtomicReference<>();

  private CallFuture(
      NodeCalls calls, OutgoingCall call, CallRequest request, Function<Conclusion, R> decode) {
    this.calls = calls;
    this.call = call;
    this.logContext = request.logContext();
    this.decode = decode;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Neither action throws.
  static <R> CompletableFuture<R> of(
      NodeCalls calls, OutgoingCall call, CallRequest request, Function<Conclusion, R> decode) {
    CallFuture<R> future = new CallFuture<>(calls, call, request, decode);
    future.whenComplete(
        (value, failure) -> {
          calls.stop(call);
          future.onConcluded();
        });
    ProgressEngine driver = calls.driver;
    call.conclusion().thenRun(() -> driver.locked(() -> driver.afterUnlock(future::onConcluded)));
    return future;
  }

  private void onConcluded() {
    if (waiter.getAndSet(CONCLUDED) instanceof Thread thread) {
      LockSupport.unpark(thread);
    } else if (!isDone()) {
      calls.callbacks.execute(this::finishForCaller);
    }
  }

  private void finishForCaller() {
    try {
      LogContext.set(logContext);
      finish();
    } finally {
      LogContext.clear();
    }
  }

  private void finish() {
    try {
      if (!isDone()) {
        complete(decode.apply(call.conclusion().join()));
      }
    } catch (RuntimeException | Error e) {
      super.completeExceptionally(e);
    }
  }

  /** Waits for the conclusion and acts on it. It leaves a timeout or an interrupt to its caller. */
  private void await(long nanos) {
    Thread thread = Thread.currentThread();
    // A fork-join thread is left to CompletableFuture's own wait, which tells the pool that the
    // thread blocks.
    if (isDone() || thread instanceof ForkJoinWorkerThread || !waiter.compareAndSet(null, thread)) {
      return;
    }
    long start = System.nanoTime();
    calls.awaitBriefly(call, nanos);
    for (long left = nanos;
        left > 0 && waiter.get() == thread && !thread.isInterrupted();
        left = nanos - (System.nanoTime() - start)) {
      if (nanos == Long.MAX_VALUE) {
        LockSupport.park(this);
      } else {
        LockSupport.parkNanos(this, left);
      }
    }
    if (!waiter.compareAndSet(thread, null)) {
      finish();
    }
  }

  @Override
  public R join() {
    await(Long.MAX_VALUE);
    return super.join();
  }

  @Override
  public R get() throws InterruptedException, ExecutionException {
    await(Long.MAX_VALUE);
    return super.get();
  }

  @Override
  public R get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    long start = System.nanoTime();
    long nanos = Math.max(0, unit.toNanos(timeout));
    await(nanos);
    try {
      return super.get(nanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
    } catch (TimeoutException bare) {
      throw new TimeoutException("the call goes on; " + calls.describeWait(call));
    }
  }

  /** The exception that {@link #orTimeout} makes says nothing, so it is given a message here. */
  @Override
  public boolean completeExceptionally(Throwable failure) {
    boolean bare = failure.getClass() == TimeoutException.class && failure.getMessage() == null;
    return super.completeExceptionally(
        bare && !isDone()
            ? new TimeoutException(
                "the call timed out, and was stopped; " + calls.describeWait(call))
            : failure);
  }
}
