package io.muster.runtime.resilient;

import io.muster.Rank;
import io.muster.Resilient;
import io.muster.runtime.facade.RankFacade;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a program has asked of a loop.
 *
 * @param everySteps 0 if checkpoints go by {@code everyTime}
 */
public record LoopSpec<S>(
    Resilient.Init<S> init,
    int everySteps,
    Duration everyTime,
    @Nullable Path folder,
    Resilient.Hook<S> startHook,
    @Nullable Predicate<S> done,
    Resilient.Hook<S> finishHook,
    Resilient.@Nullable Redistribute<S> redistribution)
    implements Resilient.Loop<S> {

  public static <S> LoopSpec<S> from(Resilient.Init<S> init) {
    Resilient.Hook<S> nothing = (world, state) -> {};
    return new LoopSpec<>(
        required(init, "init"), 0, Duration.ofMinutes(1), null, nothing, null, nothing, null);
  }

  @Override
  public LoopSpec<S> checkpointEvery(int steps) {
    if (steps < 1) {
      throw new IllegalArgumentException("checkpointEvery must be positive, not " + steps);
    }
    return new LoopSpec<>(
        init, steps, everyTime, folder, startHook, done, finishHook, redistribution);
  }

  @Override
  public LoopSpec<S> checkpointEvery(Duration time) {
    if (required(time, "time").isNegative() || time.isZero()) {
      throw new IllegalArgumentException("checkpointEvery must be positive, not " + time);
    }
    return new LoopSpec<>(init, 0, time, folder, startHook, done, finishHook, redistribution);
  }

  @Override
  public LoopSpec<S> directory(Path directory) {
    return new LoopSpec<>(
        init,
        everySteps,
        everyTime,
        required(directory, "directory"),
        startHook,
        done,
        finishHook,
        redistribution);
  }

  @Override
  public LoopSpec<S> onStart(Resilient.Hook<S> hook) {
    return new LoopSpec<>(
        init,
        everySteps,
        everyTime,
        folder,
        required(hook, "hook"),
        done,
        finishHook,
        redistribution);
  }

  @Override
  public LoopSpec<S> until(Predicate<S> done) {
    return new LoopSpec<>(
        init,
        everySteps,
        everyTime,
        folder,
        startHook,
        required(done, "done"),
        finishHook,
        redistribution);
  }

  @Override
  public LoopSpec<S> onFinish(Resilient.Hook<S> hook) {
    return new LoopSpec<>(
        init,
        everySteps,
        everyTime,
        folder,
        startHook,
        done,
        required(hook, "hook"),
        redistribution);
  }

  @Override
  public LoopSpec<S> redistribute(Resilient.Redistribute<S> f) {
    return new LoopSpec<>(
        init, everySteps, everyTime, folder, startHook, done, finishHook, required(f, "f"));
  }

  @Override
  public S run(Rank rank, long maxSteps, Resilient.Step<S> step) {
    if (maxSteps < 0) {
      throw new IllegalArgumentException(
          "the number of steps must not be negative, but is " + maxSteps);
    }
    return new ResilientLoop<>(
            (RankFacade) required(rank, "rank"), this, maxSteps, required(step, "step"))
        .run();
  }

  private static <T> T required(@Nullable T argument, String name) {
    if (argument == null) {
      throw new IllegalArgumentException(name + " is null");
    }
    return argument;
  }
}
