package io.muster.actors.node;

import io.muster.Counters;
import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Program;
import io.muster.Task;
import io.muster.WaitInterruptedException;
import io.muster.actors.spec.NodeSpec;
import io.muster.runtime.codec.Fault;
import io.muster.runtime.codec.Handles;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import io.muster.runtime.facade.Values;
import io.muster.runtime.run.Run.Conclusion;
import io.muster.runtime.run.StatusQueries;
import io.muster.runtime.termination.RunVerdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link Job} in a user's hands. */
final class NodeJob implements Job {
  private static final int STATUS_SECONDS = 2;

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
  @SuppressWarnings({"unchecked", "NullAway"}) // The task's results are of T, which may be null.
  public <T> List<T> call(Task<T> task) {
    Objects.requireNonNull(task, "task");
    Supplier<String> holder = () -> "JVM " + spec.jvm();
    Result encoded = Result.of(Values.encode(spec.codec(), task, Handles.NONE, holder));
    List<T> values = new ArrayList<>();
    for (Result result : conclude(() -> wiring.engine.runs().call(encoded))) {
      Pieces value = result.valueOrThrow(spec.codec());
      values.add(
          value == null ? null : (T) Values.decode(spec.codec(), value, Handles.NONE, holder));
    }
    return values;
  }

  /** Opens a run, waits for its end, and throws if it failed. */
  List<Result> conclude(Supplier<CompletableFuture<Conclusion>> open) {
    Conclusion conclusion;
    try {
      conclusion =
          wiring
              .driver
              .lockedGet(
                  () -> {
                    wiring.driver.handOver();
                    return open.get();
                  })
              .get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WaitInterruptedException("interrupted while waiting for a run, which goes on", e);
    } catch (ExecutionException e) {
      throw new JobFailedException("the run failed", e.getCause());
    }
    String failure = conclusion.end().failure();
    if (failure != null) {
      throw new JobFailedException(failure, causeOf(conclusion.end()));
    }
    return conclusion.results();
  }

  private @Nullable Throwable causeOf(RunVerdict.End end) {
    Fault thrown = end.thrown();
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
  public Counters counters() {
    return wiring.driver.lockedGet(wiring.engine.counters()::read);
  }

  @Override
  public void close() {
    close.run();
  }
}
