package io.muster.bootstrap.launched;

import io.muster.JobFailedException;
import io.muster.Program;
import io.muster.Rank;
import io.muster.actors.threads.UserThread;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.StopAtCheckpoint;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/**
 * Holds a run open for a program that is not a {@link Program}, such as one written for MPI, whose
 * {@code main} calls {@code Init} and later {@code Finalize}. Thread-safe.
 *
 * <p>The rank's own thread only waits to be released. The <em>opener</em>, which is the thread that
 * called {@link #open}, takes its place: its waits count as the program's, and reports show its
 * line. The rank returns at {@link #close}. It also returns when the JVM exits, if the opener has
 * returned or the program has said that it {@link #mayExit}. Any other exit is the rank's death.
 */
public final class HeldRun {
  private final Thread opener = Thread.currentThread();
  private final CompletableFuture<Started> started = new CompletableFuture<>();
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private volatile boolean mayExit;
  private volatile boolean openerThrew;

  private record Started(Rank rank, RankRun rankRun) {}

  private HeldRun() {}

  /**
   * Collective: has {@code runner} run a program, and returns once this JVM's rank has begun it.
   */
  public static HeldRun open(Consumer<Program> runner) {
    LaunchedJvm launched = LaunchedJvm.current();
    if (launched != null && launched.ranks() > 1) {
      launched.refuse(MpiProgram.NEEDS_OWN_JVM);
    }
    HeldRun held = new HeldRun();
    DaemonThreads.start("run", () -> held.run(runner));
    held.adopt(await(held.started).rankRun());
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
    started.complete(
        new Started(rank, (RankRun) Objects.requireNonNull(UserThread.currentScope())));
    released.join();
  }

  private void adopt(RankRun rankRun) {
    UserThread.runFor(rankRun);
    rankRun.onStarted(opener);
    Thread.UncaughtExceptionHandler usual = opener.getUncaughtExceptionHandler();
    opener.setUncaughtExceptionHandler(
        (thread, thrown) -> {
          if (thrown instanceof StopAtCheckpoint) {
            close();
          } else {
            openerThrew = true;
            usual.uncaughtException(thread, thrown);
          }
        });
    Runtime.getRuntime().addShutdownHook(new Thread(this::onExit, "muster-return"));
  }

  public Rank rank() {
    return await(started).rank();
  }

  /** Says that the calls so far were a library's, which a replacement does not repeat. */
  public void beginProgram() {
    await(started).rankRun().hasCommunicated = false;
  }

  /** Says whether the rank has done its part, so that an exit of the JVM is its return. */
  public void mayExit(boolean done) {
    mayExit = done;
  }

  /** Collective: lets the rank return, and waits for the run's end. Throws if the run failed. */
  public void close() {
    UserThread.runFor(null);
    released.complete(true);
    await(ended);
  }

  private void onExit() {
    if (released.isDone() || (!mayExit && (opener.isAlive() || openerThrew))) {
      return;
    }
    try {
      close();
    } catch (JobFailedException e) {
      // A launcher knows of the failure already. Without one, only the exit status can report it.
      if (LaunchedJvm.current() == null) {
        System.err.println("muster: " + e.getMessage());
        Runtime.getRuntime().halt(ExitStatus.FAILED);
      }
    }
  }

  /**
   * Fails the job and ends this JVM. A launcher ends all the others too; without one, they see a
   * death. Never returns.
   *
   * <p>The exit status is the code's lowest byte. It is 1 instead if that byte would tell a script
   * that the job has succeeded, or that it should run the job again.
   */
  public static void abort(int code, String reason) {
    int lowest = code & 0xff;
    int status =
        lowest == ExitStatus.OK || lowest == ExitStatus.STOPPED ? ExitStatus.FAILED : lowest;
    LaunchedJvm launched = LaunchedJvm.current();
    Throwable where = new Aborted(reason);
    if (launched != null) {
      launched.abort(status, where);
    } else {
      where.printStackTrace();
    }
    System.out.flush();
    Runtime.getRuntime().halt(status);
  }

  private static final class Aborted extends Exception {
    Aborted(String reason) {
      super(reason);
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // The class's name would only be noise.
    public String toString() {
      return "an abort: " + getMessage();
    }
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
