package io.muster.runtime.resilient;

import io.muster.Agreement;
import io.muster.Communicator;
import io.muster.MusterException;
import io.muster.Rank;
import io.muster.RankFailedException;
import io.muster.Resilient;
import io.muster.RevokedException;
import io.muster.TaskFailedException;
import io.muster.runtime.facade.RankFacade;
import io.muster.runtime.run.Crash;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of {@link Resilient#run}. Every attempt begins by finding the last complete
 * checkpoint, so a first start, a survivor's restart and a replacement's start are the same code.
 */
public final class ResilientLoop<S> {
  private static final int MAX_REPAIRS_WITHOUT_PROGRESS = 3;

  private final int checkpointEvery;
  private final long steps;
  private final Resilient.Init<S> init;
  private final Resilient.Step<S> step;
  private final Checkpoints checkpoints;
  private Communicator world;

  public ResilientLoop(
      Rank rank, int checkpointEvery, long steps, Resilient.Init<S> init, Resilient.Step<S> step) {
    if (checkpointEvery < 1 || steps < 0) {
      throw new IllegalArgumentException(
          "checkpointEvery must be positive and steps not negative, but they are %d and %d"
              .formatted(checkpointEvery, steps));
    }
    this.checkpointEvery = checkpointEvery;
    this.steps = steps;
    this.init = init;
    this.step = step;
    this.checkpoints = new Checkpoints(((RankFacade) rank).rankRun());
    this.world = rank.world();
  }

  @SuppressWarnings("NullAway") // The state is null only if the user's is.
  public S run() {
    while (true) {
      S state = null;
      Throwable failure = null;
      try {
        state = attempt();
      } catch (Crash crash) {
        throw crash;
      } catch (Throwable thrown) {
        failure = thrown;
        world.revoke();
      }
      Agreement finished = world.agree(failure == null);
      if (finished.value() && finished.failedRanks().isEmpty()) {
        return state;
      }
      boolean recoverable = failure == null || followsFromADeath(failure);
      boolean hopeful = checkpoints.repairsWithoutProgress() < MAX_REPAIRS_WITHOUT_PROGRESS;
      if (!world.agree(recoverable && hopeful).value()) {
        throw giveUp(recoverable ? null : failure, hopeful);
      }
      Communicator broken = world;
      world = broken.repair();
      broken.close();
      checkpoints.countRepair();
    }
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // A checkpoint holds what the user's code gave.
  private S attempt() throws Exception {
    // A communicator of its own keeps checkpoints apart from the program's messages.
    try (Communicator own = world.duplicate()) {
      try {
        long first = checkpoints.restore(own);
        S state = first == Checkpoints.NONE ? init.apply(world) : (S) checkpoints.state(own, first);
        first = Math.max(first, 0);
        for (long next = first; next < steps; next++) {
          if (next == first || next % checkpointEvery == 0) {
            checkpoints.save(own, next, state);
          }
          state = step.apply(world, next, state);
        }
        return state;
      } catch (Exception | Error e) {
        own.revoke();
        throw e;
      }
    }
  }

  /** Looks through the wrappers that futures and tasks add, but not through the user's own. */
  private static boolean followsFromADeath(Throwable failure) {
    Throwable cause = failure;
    while (cause instanceof CompletionException
        || cause instanceof ExecutionException
        || cause instanceof TaskFailedException) {
      cause = cause.getCause();
    }
    return cause instanceof RankFailedException || cause instanceof RevokedException;
  }

  private static RuntimeException giveUp(@Nullable Throwable own, boolean hopeful) {
    if (own instanceof Error error) {
      throw error;
    }
    if (own != null) {
      return own instanceof RuntimeException unchecked
          ? unchecked
          : new TaskFailedException("a step of Resilient.run threw " + own, own);
    }
    return hopeful
        ? new RevokedException("Resilient.run failed on another rank")
        : new MusterException(
            "Resilient.run gives up: "
                + MAX_REPAIRS_WITHOUT_PROGRESS
                + " repairs brought no new checkpoint");
  }
}
