package io.muster.bootstrap.launched;

import io.muster.Program;
import io.muster.Rank;
import io.muster.actors.threads.UserThread;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.runtime.run.RankRun;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/**
 * Holds a run open for a program that has no body to hand over, such as one written for MPI. The
 * rank's own thread only waits for {@link #close}. The thread that called {@link #open} takes its
 * place: its waits count as the program's, and reports show its line.
 */
public final class HeldRun {
  private final CompletableFuture<Started> started = new CompletableFuture<>();
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  private record Started(Rank rank, RankRun rankRun) {}

  private HeldRun() {}

  /** Collective: has {@code runner} run a program, and returns once this JVM's rank has begun it. */
  public static HeldRun open(Consumer<Program> runner) {
    HeldRun held = new HeldRun();
    DaemonThreads.start("run", () -> held.run(runner));
    RankRun rankRun = await(held.started).rankRun();
    UserThread.runFor(rankRun);
    rankRun.onStarted(Thread.currentThread());
    return held;
  }

  private void run(Consumer<Program> runner) {
    try {
      runner.accept(this::hold);
      ended.complete(true);
    } catch (RuntimeException | Error e) {
      started.completeExceptionally(e);
      ended.completeExceptionally(e);
    }
  }

  private void hold(Rank rank) {
    started.complete(new Started(rank, (RankRun) Objects.requireNonNull(UserThread.currentScope())));
    released.join();
  }

  public Rank rank() {
    return await(started).rank();
  }

  /** Collective: lets the rank return, and waits for the run's end. Throws if the run failed. */
  public void close() {
    UserThread.runFor(null);
    released.complete(true);
    await(ended);
  }

  /** Ends this JVM, and with it the job. Never returns. */
  public static void abort(int status, String reason) {
    System.err.println("muster: " + reason);
    System.exit(status);
  }

  private static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
