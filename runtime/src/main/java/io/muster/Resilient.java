package io.muster;

import io.muster.runtime.resilient.ResilientLoop;

/** Recovery without writing recovery code: a loop of steps that goes on after any rank's death. */
public final class Resilient {
  private Resilient() {}

  /**
   * Collective over {@code rank.world()}: makes a state, applies steps 0 to {@code steps - 1} to
   * it, and returns it once all ranks agree that all have finished.
   *
   * <p>After {@code init} and then every {@code checkpointEvery} steps, each rank copies its state
   * and gives the copy to another rank, on another host or JVM where there is one. After a death
   * the world is repaired and everyone goes on from the last complete checkpoint. A replacement
   * runs the program from its start, so the code before this call must not communicate. Messages,
   * windows and barriers do not survive a rollback, so a step must leave none that the next needs.
   *
   * @throws IllegalArgumentException if {@code checkpointEvery} is below 1, {@code steps} is
   *     negative, or the state cannot travel
   * @throws MusterException if both copies of a state are lost, or three repairs in a row bring no
   *     new checkpoint
   * @throws RuntimeException what {@code init} or {@code step} threw here, which is not retried; a
   *     checked exception comes as the cause of a {@link TaskFailedException}
   * @throws RevokedException if they threw on another rank
   */
  public static <S> S run(Rank rank, int checkpointEvery, long steps, Init<S> init, Step<S> step) {
    return new ResilientLoop<>(rank, checkpointEvery, steps, init, step).run();
  }

  /**
   * Makes one rank's first state.
   *
   * @param <S> the state, which must be able to travel
   */
  @FunctionalInterface
  public interface Init<S> {
    /**
     * Returns this rank's first state, and may make collective calls. Runs on all ranks or none;
     * again only if a death precedes every checkpoint.
     *
     * @throws Exception to end the loop on every rank
     */
    S apply(Communicator world) throws Exception;
  }

  /**
   * Advances one rank's state.
   *
   * @param <S> the state
   */
  @FunctionalInterface
  public interface Step<S> {
    /**
     * Returns the state after this step. Runs on every rank, and again after a rollback. May make
     * collective calls, and may change {@code state} and return it.
     *
     * @throws Exception to end the loop on every rank
     */
    S apply(Communicator world, long step, S state) throws Exception;
  }
}
