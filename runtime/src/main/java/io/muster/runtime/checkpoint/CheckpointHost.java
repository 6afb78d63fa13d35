package io.muster.runtime.checkpoint;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What checkpoints need of the process: files, threads and signals. Call it without the lock. */
public interface CheckpointHost {
  /** Another run has locked the folder. */
  final class InUseException extends IOException {
    public InUseException() {
      super("it is in use by a job that is still running");
    }
  }

  Storage storage(Path folder);

  /**
   * Creates a folder if need be, and marks it as in use by a run of this job until the result is
   * closed or this process ends.
   *
   * @param first whether to make sure that no other run has marked it; one rank of a run does
   */
  Closeable lock(Path folder, String run, boolean first) throws IOException;

  /**
   * Locks a folder as the first rank of a run that cannot do without it. That may take a wait,
   * since a lock can outlive the host that took it.
   */
  default Closeable awaitLock(Path folder, String run) throws IOException {
    return lock(folder, run, true);
  }

  /** Deletes the lock's file, and with {@code whole} the folder too if it is then empty. */
  void removeLock(Path folder, boolean whole) throws IOException;

  /**
   * Has the flag raised each time that a run of this job succeeds, and lowered when the next
   * begins.
   */
  void raiseWhenFinished(JobMarks.Flag flag);

  /** Tells whether a value looks as if this process had read it from a clock. */
  boolean isClockReading(Object value);

  /** Runs a task on a thread of its own. */
  void start(Runnable task);

  /** Returns the process's main class, followed by its arguments. */
  List<String> command();

  /** Prints a line on the job's standard error. */
  void say(String message);

  /** Does what {@link #say} does, unless this JVM has printed the same line before. */
  void sayOnce(String message);

  /** From now on, SIGTERM and SIGUSR1 request a stop instead of ending the process. */
  void catchSignals();

  boolean isStopRequested();

  /** Takes note of a request that another process got. */
  void requestStop();

  /** A loop has stopped at a checkpoint, so the process is to exit once its run has ended. */
  void exitAfter(CompletableFuture<?> run);
}
