package io.muster;

import io.muster.runtime.resilient.LoopSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** Recovery without writing recovery code: a loop of steps that goes on after any rank's death. */
public final class Resilient {
  private Resilient() {}

  /**
   * Collective over {@code rank.world()}: makes a state, applies steps 0 to {@code steps - 1} to
   * it, and returns it once all ranks agree that all have finished. It is short for {@code
   * from(init).checkpointEvery(checkpointEvery).run(rank, steps, step)}; {@link Loop#run} says what
   * a death does.
   *
   * @throws IllegalArgumentException if {@code checkpointEvery} is below 1, {@code steps} is
   *     negative, or the state cannot travel
   * @throws MusterException if the loop cannot recover, or cannot use its folder
   * @throws RuntimeException what {@code init} or {@code step} threw here, which is not retried; a
   *     checked exception comes as the cause of a {@link TaskFailedException}
   * @throws RevokedException if they threw on another rank
   */
  public static <S> S run(Rank rank, int checkpointEvery, long steps, Init<S> init, Step<S> step) {
    return from(init).checkpointEvery(checkpointEvery).run(rank, steps, step);
  }

  /**
   * Collective over {@code rank.world()}: runs code that communicates before or between loops, such
   * as reading the input on rank 0 and broadcasting it, and returns this rank's result.
   *
   * <p>A death during it repairs the world, and it runs again on all ranks. The replacement of a
   * rank that dies later gets a copy of the dead rank's result, and does not run {@code init}. The
   * result is never stored, so a restarted job sets up anew.
   *
   * @throws IllegalArgumentException if {@code init} is null
   * @throws MismatchException if another rank is in a loop instead
   * @throws MusterException if the job cannot recover from a death
   * @throws RuntimeException what {@code init} threw here, which is not retried; a checked
   *     exception comes as the cause of a {@link TaskFailedException}
   * @throws RevokedException if it threw on another rank
   */
  public static <S> S setUp(Rank rank, Init<S> init) {
    return LoopSpec.setUp(rank, init);
  }

  /**
   * Local: describes a loop whose first state comes from {@code init}, with a checkpoint every
   * minute.
   *
   * @throws IllegalArgumentException if {@code init} is null
   */
  public static <S> Loop<S> from(Init<S> init) {
    return LoopSpec.from(init);
  }

  /**
   * A loop that has yet to run. Immutable: each method but {@link #run} returns a new one, in which
   * its argument replaces any earlier one, and throws {@link IllegalArgumentException} for null.
   * Every rank describes the same loop.
   *
   * @param <S> the state, which must be able to travel
   */
  public interface Loop<S> {
    /**
     * Local: names the loop. A replacement and a restarted job then know it by that name alone, and
     * not by its place in the code and the values that it captures. No two loops of a program may
     * have one name. In a service's call, only a loop with a name or a directory is kept on disk.
     *
     * @throws IllegalArgumentException if {@code name} is empty
     */
    Loop<S> name(String name);

    /**
     * Local: takes a checkpoint after every so many steps, instead of by time.
     *
     * @throws IllegalArgumentException if {@code steps} is below 1
     */
    Loop<S> checkpointEvery(int steps);

    /**
     * Local: takes a checkpoint after the first step that ends this long after the last one, by any
     * rank's clock. All ranks pick the same step.
     *
     * @throws IllegalArgumentException unless {@code time} is positive
     */
    Loop<S> checkpointEvery(Duration time);

    /**
     * Local: also keeps the checkpoints in this folder, which all ranks must share, and resumes
     * from them. It overrides {@code muster.checkpoint-dir}.
     */
    Loop<S> directory(Path directory);

    /**
     * Local: runs a hook before the first step after {@code init}, a rollback or a restart. It is
     * the place to make what a checkpoint cannot hold, such as communicators and windows.
     */
    Loop<S> onStart(Hook<S> hook);

    /**
     * Local: runs a hook as soon as a checkpoint is complete: after {@code init} and {@link
     * #onStart}, between steps, and for the result. The loop is never rolled back to an earlier
     * state, so the hook is the place to write a time series. The steps wait for the checkpoint,
     * and what the hook changes in the state is saved too. A death during the hook makes it run
     * again, with the same state.
     */
    Loop<S> onCheckpoint(Hook<S> hook);

    /** Local: ends the loop after the first step whose state passes this test on every rank. */
    Loop<S> until(Predicate<S> done);

    /**
     * Local: runs a hook after the last step. A death during it rolls the loop back, and it runs
     * again. What it changes in the state is part of the result.
     */
    Loop<S> onFinish(Hook<S> hook);

    /** Local: allows a restart from a checkpoint that another number of ranks wrote. */
    Loop<S> redistribute(Redistribute<S> f);

    /**
     * Collective over {@code rank.world()}: applies steps from 0 to the state, at most {@code
     * maxSteps} of them, and returns it once all ranks agree that all have finished.
     *
     * <p>At each checkpoint a rank copies its state and gives the copy to another rank, on another
     * host or JVM where there is one. After a death the world and every communicator derived from
     * it are revoked, the world is repaired, and everyone goes on from the last complete
     * checkpoint. Messages, windows and barriers do not survive a rollback, so a step must leave
     * none that the next needs. A replacement runs the program from its start, and each loop that
     * has finished gives it its result at once. So code that communicates before or between loops
     * belongs in {@link Resilient#setUp}.
     *
     * <p>With a folder, a job that did not finish resumes from the last checkpoint there, and a
     * loop of it that had finished returns its result without a step or a hook. SIGTERM or SIGUSR1
     * then makes all ranks save after the current step: an {@link Error} unwinds their programs,
     * and the JVMs exit with status 75.
     *
     * @throws IllegalArgumentException if {@code maxSteps} is negative, an earlier loop has the
     *     same name, or the state cannot travel
     * @throws MismatchException if the ranks are in different loops, or a replacement cannot tell
     *     which unnamed loop it has called
     * @throws MusterException if every copy of a state is lost, three repairs in a row bring no new
     *     checkpoint, or the folder is in use, is damaged or does not fit this program
     * @throws RuntimeException what the program's own functions threw here, which is not retried; a
     *     checked exception comes as the cause of a {@link TaskFailedException}
     * @throws RevokedException if they threw on another rank
     */
    S run(Rank rank, long maxSteps, Step<S> step);
  }

  /**
   * Does something at the start or the end of a loop.
   *
   * @param <S> the state
   */
  @FunctionalInterface
  public interface Hook<S> {
    /**
     * Runs on every rank, and again after a rollback. May make collective calls, and change {@code
     * state}.
     *
     * @throws Exception to end the loop on every rank
     */
    void apply(Communicator world, S state) throws Exception;
  }

  /**
   * Divides the states of one number of ranks among another.
   *
   * @param <S> the state
   */
  @FunctionalInterface
  public interface Redistribute<S> {
    /**
     * Returns this rank's state. Runs on every rank, and may make collective calls.
     *
     * @param saved reads the state of any saved rank from the disk, anew at each call, until this
     *     method returns
     * @throws Exception to end the loop on every rank
     */
    S apply(Communicator world, int savedRanks, IntFunction<S> saved) throws Exception;
  }

  /**
   * Makes one rank's first state.
   *
   * @param <S> the state, which must be able to travel
   */
  @FunctionalInterface
  public interface Init<S> {
    /**
     * Returns this rank's first state, and may make collective calls. It runs on all ranks or on
     * none. It runs a second time only if a rank dies before the first checkpoint is complete.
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
