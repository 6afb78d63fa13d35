package io.muster.actors.node;

import io.muster.Counters;
import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Program;
import io.muster.Task;
import io.muster.WaitInterruptedException;
import io.muster.WaitTimeoutException;
import io.muster.actors.spec.NodeSpec;
import io.muster.runtime.codec.ExceptionData;
import io.muster.runtime.codec.Handles;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import io.muster.runtime.facade.Values;
import io.muster.runtime.group.Member;
import io.muster.runtime.run.Run;
import io.muster.runtime.run.Run.Conclusion;
import io.muster.runtime.run.StatusQueries;
import io.muster.runtime.termination.RunVerdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link Job} in a user's hands. */
final class NodeJob implements Job {
  private static final int STATUS_SECONDS = 2;

  /** A short call is over by then, and its caller has woken no thread to poll for it. */
  private static final long POLL_NANOS = 1_000_000;

  private final NodeSpec spec;
  private final NodeWiring wiring;
  private final Runnable close;
  private volatile @Nullable Throwable nodeFailure;

  NodeJob(NodeSpec spec, NodeWiring wiring, Runnable close) {
    this.spec = spec;
    this.wiring = wiring;
    this.close = close;
  }

  @Override
  public void run(Program program) {
    Objects.requireNonNull(program, "program");
    conclude(() -> wiring.engine.runs().run(program, false));
  }

  @Override
  public <T> List<T> call(Task<T> task) {
    return await(begin(task, Driver.FOREVER, POLL_NANOS), null);
  }

  @Override
  public <T> List<T> call(Task<T> task, Duration deadline) {
    Objects.requireNonNull(task, "task");
    if (Objects.requireNonNull(deadline, "deadline").isNegative() || deadline.isZero()) {
      throw new WaitTimeoutException("the call's deadline had passed before it began");
    }
    long limitNanos = TimeUnit.NANOSECONDS.convert(deadline);
    // Polling can make a deadline late, but by no more than a hundredth.
    return await(begin(task, limitNanos, Math.min(limitNanos / 100, POLL_NANOS)), deadline);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Neither action throws.
  public <T> CompletableFuture<List<T>> callAsync(Task<T> task) {
    Run call = begin(task, Driver.FOREVER, 0);
    CompletableFuture<List<T>> future = new CompletableFuture<>();
    future.whenComplete((values, failure) -> stop(call));
    // The conclusion comes under the lock, where neither serializers nor dependents may run.

    call.conclusion().thenAcceptAsync(conclusion -> complete(future, conclusion), wiring.callbacks);
    return future;
  }

  private <T> void complete(CompletableFuture<List<T>> future, Conclusion conclusion) {
    try {
      if (!future.isDone()) {
        future.complete(valuesOf(conclusion));
      }
    } catch (RuntimeException | Error e) {
      future.completeExceptionally(e);
    }
  }

  private Run begin(Task<?> task, long limitNanos, long pollNanos) {
    Objects.requireNonNull(task, "task");
    Result encoded = Result.of(Values.encode(spec.codec(), task, Handles.NONE, this::name));
    return open(
        () -> {
          Run call = wiring.engine.runs().call(encoded, limitNanos);
          if (pollNanos > 0) {
            wiring.driver.pollBriefly(call.conclusion()::isDone, pollNanos);
          }
          return call;
        });
  }

  private void stop(Run call) {
    if (!call.conclusion().isDone()) {
      wiring.driver.locked(
          () -> {
            wiring.driver.handOver();
            wiring.engine.runs().stop(call);
          });
    }
  }

  private <T> List<T> await(Run call, @Nullable Duration deadline) {
    long nanos = deadline == null ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(deadline);
    try {
      return valuesOf(
          deadline == null
              ? call.conclusion().get()
              : call.conclusion().get(nanos, TimeUnit.NANOSECONDS));
    } catch (TimeoutException e) {
      stop(call);
      throw new WaitTimeoutException(
          "the call took over %d ms, and was stopped".formatted(nanos / 1_000_000), e);
    } catch (InterruptedException e) {
      stop(call);
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException(
          "interrupted while waiting for a call, which was stopped", e);
    } catch (ExecutionException e) {
      throw new JobFailedException("the call failed", e.getCause());
    }
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // The task's results are of T, which may be null.
  private <T> List<T> valuesOf(Conclusion conclusion) {
    List<T> values = new ArrayList<>();
    for (Result result : resultsOf(conclusion)) {
      Pieces value = result.valueOrThrow(spec.codec());
      values.add(
          value == null ? null : (T) Values.decode(spec.codec(), value, Handles.NONE, this::name));
    }
    return values;
  }

  private String name() {
    return "JVM " + spec.jvm();
  }

  private <R> R open(Supplier<R> opening) {
    return wiring.driver.lockedGet(
        () -> {
          R opened = opening.get();
          wiring.driver.handOver();
          return opened;
        });
  }

  /** Opens a run, waits for its end, and throws if it failed. */
  void conclude(Supplier<CompletableFuture<Conclusion>> opening) {
    wiring.checkpoints.onRunStart();
    try {
      resultsOf(open(opening).get());
      wiring.checkpoints.onRunEnd();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException("interrupted while waiting for a run, which goes on", e);
    } catch (ExecutionException e) {
      throw new JobFailedException("the run failed", e.getCause());
    }
  }

  private List<Result> resultsOf(Conclusion conclusion) {
    wiring.checkpoints.exitIfStopped();
    String failure = conclusion.end().failure();
    if (failure != null) {
      throw new JobFailedException(failure, causeOf(conclusion.end()));
    }
    return conclusion.results();
  }

  private @Nullable Throwable causeOf(RunVerdict.End end) {
    ExceptionData thrown = end.thrown();
    Failure cause = end.cause();
    return thrown != null
        ? thrown.toThrowable(spec.codec())
        : cause != null ? cause.toException(spec.codec()) : nodeFailure;
  }

  void onFailure(@Nullable Throwable cause) {
    nodeFailure = nodeFailure == null ? cause : nodeFailure;
  }

  @Override
  public String status() {
    StatusQueries statusQueries = wiring.engine.statusQueries();
    StatusQueries.Query query = wiring.driver.lockedGet(statusQueries::begin);
    try {
      boolean unused = query.answered().await(STATUS_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return wiring.driver.lockedGet(() -> statusQueries.finish(query));
  }

  @Override
  public List<Member> members() {
    return wiring.members.members();
  }

  @Override
  public boolean isRunning() {
    return wiring.members.isRunning();
  }

  @Override
  public Subscription onChange(Consumer<List<Member>> listener) {
    return wiring.members.subscribe(Objects.requireNonNull(listener, "listener"));
  }

  @Override
  public Counters counters() {
    return wiring.driver.lockedGet(wiring.engine.counters()::read);
  }

  @Override
  public void close() {
    close.run();
  }
}
