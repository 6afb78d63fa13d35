package io.muster.runtime.resilient;

import io.muster.Rank;
import io.muster.Resilient;
import io.muster.runtime.facade.RankFacade;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a program has asked of a loop. Each method changes a copy, so users see it as immutable. */
public final class LoopSpec<S> implements Resilient.Loop<S> {
  final Resilient.Init<S> init;

  /** Whether this stands for {@link Resilient#setUp}: a loop with no steps and no folder. */
  final boolean isSetUp;

  String name = "";

  /** 0 if checkpoints go by {@link #everyTime}. */
  int everySteps;

  Duration everyTime = Duration.ofMinutes(1);
  @Nullable Path folder;
  Resilient.Hook<S> startHook = (world, state) -> {};
  Resilient.@Nullable Hook<S> checkpointHook;
  Resilient.Hook<S> finishHook = (world, state) -> {};
  @Nullable Predicate<S> done;
  Resilient.@Nullable Redistribute<S> redistribution;

  private LoopSpec(Resilient.Init<S> init, boolean isSetUp) {
    this.init = required(init, "init");
    this.isSetUp = isSetUp;
  }

  public static <S> LoopSpec<S> from(Resilient.Init<S> init) {
    return new LoopSpec<>(init, false);
  }

  public static <S> S setUp(Rank rank, Resilient.Init<S> init) {
    return new LoopSpec<>(init, true).run(rank, 0, (world, step, state) -> state);
  }

  /** Returns the call that the user has made. */
  String title() {
    return isSetUp ? "Resilient.setUp" : "Resilient.run";
  }

  private LoopSpec<S> with(Consumer<LoopSpec<S>> change) {
    LoopSpec<S> copy = new LoopSpec<>(init, isSetUp);
    copy.name = name;
    copy.everySteps = everySteps;
    copy.everyTime = everyTime;
    copy.folder = folder;
    copy.startHook = startHook;
    copy.checkpointHook = checkpointHook;
    copy.finishHook = finishHook;
    copy.done = done;
    copy.redistribution = redistribution;
    change.accept(copy);
    return copy;
  }

  @Override
  public LoopSpec<S> name(String name) {
    if (required(name, "name").isEmpty()) {
      throw new IllegalArgumentException("a loop's name must not be empty");
    }
    return with(copy -> copy.name = name);
  }

  @Override
  public LoopSpec<S> checkpointEvery(int steps) {
    if (steps < 1) {
      throw new IllegalArgumentException("checkpointEvery must be positive, not " + steps);
    }
    return with(copy -> copy.everySteps = steps);
  }

  @Override
  public LoopSpec<S> checkpointEvery(Duration time) {
    if (required(time, "time").isNegative() || time.isZero()) {
      throw new IllegalArgumentException("checkpointEvery must be positive, not " + time);
    }
    return with(
        copy -> {
          copy.everySteps = 0;
          copy.everyTime = time;
        });
  }

  @Override
  public LoopSpec<S> directory(Path directory) {
    return with(copy -> copy.folder = required(directory, "directory"));
  }

  @Override
  public LoopSpec<S> onStart(Resilient.Hook<S> hook) {
    return with(copy -> copy.startHook = required(hook, "hook"));
  }

  @Override
  public LoopSpec<S> onCheckpoint(Resilient.Hook<S> hook) {
    return with(copy -> copy.checkpointHook = required(hook, "hook"));
  }

  @Override
  public LoopSpec<S> until(Predicate<S> done) {
    return with(copy -> copy.done = required(done, "done"));
  }

  @Override
  public LoopSpec<S> onFinish(Resilient.Hook<S> hook) {
    return with(copy -> copy.finishHook = required(hook, "hook"));
  }

  @Override
  public LoopSpec<S> redistribute(Resilient.Redistribute<S> f) {
    return with(copy -> copy.redistribution = required(f, "f"));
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
