package io.muster.actors.node;

import io.muster.Counters;
import io.muster.Job;
import io.muster.JobBusyException;
import io.muster.JobFailedException;
import io.muster.Program;
import io.muster.Task;
import io.muster.WaitInterruptedException;
import io.muster.WaitTimeoutException;
import io.muster.actors.spec.NodeSpec;
import io.muster.actors.threads.UserThreads;
import io.muster.runtime.codec.ExceptionData;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.Member;
import io.muster.runtime.run.JvmCounters;
import io.muster.runtime.run.Run.Conclusion;
import io.muster.runtime.run.StatusQueries;
import io.muster.runtime.termination.RunVerdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Job} that a user holds. It checks the arguments, opens runs itself, and leaves calls
 * to {@link NodeCalls}.
 */
final class NodeJob implements Job {
  private static final int STATUS_SECONDS = 2;

  private final NodeSpec spec;
  private final NodeWiring wiring;
  private final Runnable close;
  private final NodeCalls calls;
  private volatile @Nullable Throwable nodeFailure;

  @SuppressWarnings("NullAway") // The calls only keep this job until it is whole.
  NodeJob(NodeSpec spec, NodeWiring wiring, Runnable close) {
    this.spec = spec;
    this.wiring = wiring;
    this.close = close;
    this.calls = new NodeCalls(wiring, spec.codec(), this::resultsOf);
    wiring.engine.runs().offLock().useThreads(UserThreads.forBackground()::execute);
  }

  @Override
  public void run(Program program) {
    Objects.requireNonNull(program, "program");
    conclude(() -> wiring.engine.runs().run(program, false));
  }

  @Override
  public <T> List<T> call(Task<T> task) {
    return calls.call(task, Driver.FOREVER);
  }

  @Override
  public <T> List<T> call(Task<T> task, Duration deadline) {
    Objects.requireNonNull(task, "task");
    if (Objects.requireNonNull(deadline, "deadline").isNegative() || deadline.isZero()) {
      throw new WaitTimeoutException("the call's deadline had passed before it began");
    }
    return calls.call(task, TimeUnit.NANOSECONDS.convert(deadline));
  }

  @Override
  public <T> CompletableFuture<List<T>> callAsync(Task<T> task) {
    return calls.begin(List.of(), task);
  }

  @Override
  public <T> CompletableFuture<T> callOn(int rankId, Task<T> task) {
    return calls.beginOn(checked(rankId), task);
  }

  @Override
  public <T> CompletableFuture<List<T>> callOn(Set<Integer> rankIds, Task<T> task) {
    List<Integer> ids = new ArrayList<>();
    for (Integer rankId : Objects.requireNonNull(rankIds, "rankIds")) {
      ids.add(checked(Objects.requireNonNull(rankId, "a rank id")));
    }
    if (ids.isEmpty()) {
      throw new IllegalArgumentException("a call needs at least one rank, but the set is empty");
    }
    Collections.sort(ids);
    return calls.begin(ids, task);
  }

  @Override
  public <T> Map<Integer, CompletableFuture<T>> callEach(Task<T> task) {
    return calls.beginEach(task);
  }

  private static int checked(int rankId) {
    if (rankId < 0) {
      throw new IllegalArgumentException("rank ids count from 0, so there is no rank " + rankId);
    }
    return rankId;
  }

  /** Opens a run, waits for its end, and throws if it failed. */
  void conclude(Supplier<CompletableFuture<Conclusion>> opening) {
    wiring.checkpoints.onRunStart();
    try {
      resultsOf(calls.lockedThenPolled(opening).get());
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
    if (failure != null && conclusion.busy()) {
      throw new JobBusyException(failure);
    } else if (failure != null) {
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
    JvmCounters.Reading reading = wiring.driver.lockedGet(wiring.engine.counters()::beginReading);
    while (true) {
      Optional<Counters> all =
          wiring.driver.lockedGet(() -> Optional.ofNullable(reading.advance()));
      if (all.isPresent()) {
        return all.get();
      }
      Thread.yield();
    }
  }

  @Override
  public void close() {
    close.run();
  }
}
