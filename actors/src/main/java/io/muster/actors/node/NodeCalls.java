package io.muster.actors.node;

import io.muster.JobFailedException;
import io.muster.RankFailedException;
import io.muster.Task;
import io.muster.WaitInterruptedException;
import io.muster.WaitTimeoutException;
import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.threads.LogContext;
import io.muster.runtime.codec.Handles;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Result;
import io.muster.runtime.facade.Values;
import io.muster.runtime.run.CallRequest;
import io.muster.runtime.run.Calls;
import io.muster.runtime.run.OutgoingCall;
import io.muster.runtime.run.Run.Conclusion;
import io.muster.runtime.status.StatusTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The caller's side of {@code Job.call} and its variants. The caller's thread encodes the task,
 * begins the call under the runtime's lock, and polls the links briefly before it sleeps. Results
 * are decoded away from the lock, by that thread or by a {@link CallFuture}.
 */
final class NodeCalls {
  /**
   * How long a caller polls for the result itself. A short call ends within this time, so no other
   * thread has to be woken for it.
   */
  private static final long POLL_NANOS = 1_000_000;

  /**
   * How long the caller of a failed call lets the stopped ranks unwind. Once they have, the call's
   * checkpoint folder is unlocked and it no longer counts as active, so the caller can try again at
   * once.
   */
  private static final long UNWIND_MILLIS = 100;

  final ProgressEngine driver;
  final Executor callbacks;
  private final Calls calls;
  private final ObjectCodec codec;
  private final String name;
  private final Function<Conclusion, List<Result>> resultsOrThrow;

  NodeCalls(
      NodeWiring wiring, ObjectCodec codec, Function<Conclusion, List<Result>> resultsOrThrow) {
    this.driver = wiring.driver;
    this.callbacks = wiring.callbacks;
    this.calls = wiring.engine.runs().calls();
    this.codec = codec;
    this.name = "JVM " + wiring.engine.jvm();
    this.resultsOrThrow = resultsOrThrow;
  }

  /** Calls every live rank, and waits. */
  <T> List<T> call(Task<T> task, long limitNanos) {
    CallRequest request = requestOf(task, limitNanos);
    OutgoingCall call = lockedThenPolled(() -> poll(calls.begin(request, List.of()), limitNanos));
    try {
      return valuesOf(
          call,
          limitNanos == Driver.FOREVER
              ? call.conclusion().get()
              : call.conclusion().get(limitNanos, TimeUnit.NANOSECONDS));
    } catch (TimeoutException e) {
      String awaited = describeWait(call);
      stop(call);
      throw new WaitTimeoutException(
          "the call took over %s ms, and was stopped; %s"
              .formatted(limitNanos / 1_000_000, awaited),
          e);
    } catch (InterruptedException e) {
      stop(call);
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException(
          "interrupted while waiting for a call, which was stopped", e);
    } catch (ExecutionException e) {
      throw new JobFailedException("the call failed", e.getCause());
    }
  }

  /** Calls these ranks, or all if there are none. */
  <T> CompletableFuture<List<T>> begin(List<Integer> rankIds, Task<T> task) {
    CallRequest request = requestOf(task, Driver.FOREVER);
    OutgoingCall call = begin(request, rankIds);
    return CallFuture.of(this, call, request, conclusion -> valuesOf(call, conclusion));
  }

  <T> CompletableFuture<T> beginOn(int rankId, Task<T> task) {
    CallRequest request = requestOf(task, Driver.FOREVER);
    return futureOfOne(rankId, begin(request, List.of(rankId)), request);
  }

  <T> Map<Integer, CompletableFuture<T>> beginEach(Task<T> task) {
    CallRequest request = requestOf(task, Driver.FOREVER);
    Map<Integer, OutgoingCall> begun = lockedThenPolled(() -> calls.beginEach(request));
    Map<Integer, CompletableFuture<T>> futures = new TreeMap<>();
    begun.forEach((rankId, call) -> futures.put(rankId, futureOfOne(rankId, call, request)));
    return Collections.unmodifiableMap(futures);
  }

  private OutgoingCall begin(CallRequest request, List<Integer> rankIds) {
    return lockedThenPolled(() -> calls.begin(request, rankIds));
  }

  /** Runs an action under the lock, and makes sure that some thread polls for the replies. */
  <R> R lockedThenPolled(Supplier<R> action) {
    return driver.lockedGet(
        () -> {
          R result = action.get();
          driver.handOver();
          return result;
        });
  }

  void awaitBriefly(OutgoingCall call, long limitNanos) {
    OutgoingCall unused = lockedThenPolled(() -> poll(call, limitNanos));
  }

  /**
   * Polls for as long as a short call takes. That time is added to the call's deadline, so it is
   * kept to a hundredth of the deadline. If no other call is under way, the progress thread sleeps
   * meanwhile.
   */
  private OutgoingCall poll(OutgoingCall call, long limitNanos) {
    long nanos = Math.min(limitNanos / 100, POLL_NANOS);
    if (calls.underWay() > 1) {
      driver.pause(call.conclusion()::isDone, nanos);
    } else {
      driver.pollBriefly(call.conclusion()::isDone, nanos);
    }
    return call;
  }

  private <T> CompletableFuture<T> futureOfOne(int rankId, OutgoingCall call, CallRequest request) {
    return CallFuture.of(this, call, request, conclusion -> valueOf(rankId, call, conclusion));
  }

  /**
   * Picks out the called rank's result. Ranks that the task has spawned have results too, and the
   * call succeeds without the called rank if they have handled its death.
   */
  @SuppressWarnings("TypeParameterUnusedInFormals") // The task gave the type, and is encoded now.
  private <T> T valueOf(int rankId, OutgoingCall call, Conclusion conclusion) {
    List<T> values = valuesOf(call, conclusion);
    int index = conclusion.rankIds().indexOf(rankId);
    if (index < 0) {
      String message = "rank " + rankId + " died before it returned";
      throw new JobFailedException(message, new RankFailedException(message, Set.of(rankId)));
    }
    return values.get(index);
  }

  private CallRequest requestOf(Task<?> task, long limitNanos) {
    Pieces encoded =
        Values.encode(codec, Objects.requireNonNull(task, "task"), Handles.NONE, () -> name);
    return new CallRequest(Result.of(encoded), LogContext.capture(), limitNanos);
  }

  void stop(OutgoingCall call) {
    if (!call.end().isDone()) {
      driver.locked(
          () -> {
            driver.handOver();
            calls.stop(call);
          });
    }
  }

  /** Says whom a call that has run out of time was waiting for. */
  String describeWait(OutgoingCall call) {
    List<Integer> ids = driver.lockedGet(call::unanswered);
    return ids.isEmpty()
        ? "every rank had answered, but not all of their tasks and messages had finished"
        : StatusTable.ranks(ids) + " had not answered";
  }

  /** Returns a call's results, or stops what is left of it and throws its failure. */
  @SuppressWarnings({"unchecked", "NullAway"}) // The task's results are of T, which may be null.
  private <T> List<T> valuesOf(OutgoingCall call, Conclusion conclusion) {
    if (conclusion.end().failure() != null) {
      unwind(call);
    }
    List<T> values = new ArrayList<>();
    for (Result result : resultsOrThrow.apply(conclusion)) {
      Pieces value = result.valueOrThrow(codec);
      values.add(value == null ? null : (T) Values.decode(codec, value, Handles.NONE, () -> name));
    }
    return values;
  }

  private void unwind(OutgoingCall call) {
    stop(call);
    try {
      call.end().get(UNWIND_MILLIS, TimeUnit.MILLISECONDS);
    } catch (TimeoutException | ExecutionException expected) {
      // The caller has waited enough for its failure.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
