package io.muster.actors.checkpoint;

import io.muster.JobFailedException;
import io.muster.MusterException;
import io.muster.actors.spec.LauncherPort;
import io.muster.actors.spec.NodeSpec;
import io.muster.runtime.checkpoint.CheckpointFolder;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.checkpoint.JobMarks;
import io.muster.runtime.checkpoint.Storage;
import io.muster.runtime.settings.Setting;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives one node's {@code Resilient} loops their files and threads. Thread-safe.
 *
 * <p>A batch job <em>owns</em> its process, unlike a job that is embedded in a service. In a
 * process that the job owns, this class also catches the scheduler's stop signals, asks the loops
 * to save and stop, and exits with {@link #STOPPED_STATUS} when they have.
 */
public final class ProcessCheckpoints implements CheckpointHost {
  /** Means that the job stopped at a checkpoint, and that the same command goes on from there. */
  public static final int STOPPED_STATUS = 75;

  private static final int SIGNALLED_STATUS = 128;
  private static final int MAX_SAID_ONCE = 100;

  private final NodeSpec spec;
  private final Executor threads;
  private final Runnable closeNode;
  private final AtomicBoolean signalled = new AtomicBoolean();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final Set<String> said = ConcurrentHashMap.newKeySet();

  /**
   * The flags to raise when the job has finished. There is one for each folder that the program has
   * named, and two for the folder in {@code muster.checkpoint-dir}.
   */
  private final Set<JobMarks.Flag> flags = ConcurrentHashMap.newKeySet();

  private final AtomicLong runsBegun = new AtomicLong();

  private volatile boolean ownsProcess;
  private volatile boolean stopRequested;
  private @Nullable IntConsumer listener;
  private @Nullable String jobId;
  private boolean closed;

  public ProcessCheckpoints(NodeSpec spec, Executor threads, Runnable closeNode) {
    this.spec = spec;
    this.threads = threads;
    this.closeNode = closeNode;
  }

  @Override
  public Storage storage(Path folder) {
    return new FileStorage(folder);
  }

  @Override
  public Closeable lock(Path folder, String run, boolean first) throws IOException {
    new FileStorage(folder).createFolder();
    return FolderLock.take(folder, jobId() + run, first);
  }

  @Override
  public Closeable awaitLock(Path folder, String run) throws IOException {
    new FileStorage(folder).createFolder();
    return FolderLock.await(folder, jobId() + run, this::say);
  }

  @Override
  public void removeLock(Path folder, boolean whole) throws IOException {
    FolderLock.deleteFile(folder);
    try {
      if (whole) {
        Files.deleteIfExists(folder);
      }
    } catch (DirectoryNotEmptyException expected) {
      // Another call has begun to use the folder.
    }
  }

  @Override
  public void raiseWhenFinished(JobMarks.Flag flag) {
    flags.add(flag);
  }

  /** A run is about to begin, so the job has not finished. */
  public void onRunStart() {
    runsBegun.incrementAndGet();
    for (JobMarks.Flag flag : flags) {
      try {
        flag.lower();
      } catch (IOException expected) {
        // A restart then starts afresh, which costs only time.
      }
    }
  }

  /** A run has ended well, so the job has finished unless it begins another. */
  public void onRunEnd() {
    adoptUnusedFolder();
    for (JobMarks.Flag flag : flags) {
      try {
        flag.raise();
      } catch (NoSuchFileException expected) {
        // The program has deleted the folder.
      } catch (IOException e) {
        throw new JobFailedException(
            ("the job has finished, but cannot note that in its checkpoint folder (%s), so the"
                    + " next job there would take its results")
                .formatted(CheckpointFolder.describe(e)),
            e);
      }
    }
  }

  /**
   * Takes on the flag of a folder that this run has not opened. A restarted program may skip all
   * its loops because their work is done, and the unfinished job in the folder must still be marked
   * as finished.
   */
  private void adoptUnusedFolder() {
    String setting = spec.settings().text(Setting.CHECKPOINT_DIR);
    long serial = runsBegun.get() - 1;
    Path root = Path.of(setting);
    if (setting.isEmpty() || flags.contains(new JobMarks.Flag(storage(root), serial > 0))) {
      return;
    }
    Path folder = serial > 0 ? root.resolve(JobMarks.folderOfRun(serial)) : root;
    try {
      if (new JobMarks(storage(folder)).holdsUnfinishedJobOf(command())) {
        lock(folder, "end", true).close();
        flags.add(new JobMarks.Flag(storage(folder), false));
      }
    } catch (IOException expected) {
      // There is no such folder, or it belongs to a job that is still running.
    }
  }

  @Override
  public boolean isClockReading(Object value) {
    return ClockReadings.couldBe(value);
  }

  private synchronized String jobId() {
    if (jobId == null) {
      NodeSpec.Peering peering = spec.peering();
      jobId = peering != null ? peering.jobId() : UUID.randomUUID().toString();
    }
    return jobId;
  }

  @Override
  public void start(Runnable task) {
    threads.execute(task);
  }

  @Override
  public List<String> command() {
    LauncherPort launcher = spec.launcherPort();
    return launcher != null ? launcher.command() : JavaCommand.current();
  }

  @Override
  public void say(String message) {
    LauncherPort launcher = spec.launcherPort();
    if (launcher != null) {
      launcher.warn(message);
    } else {
      System.err.println("muster: " + message);
    }
  }

  @Override
  public void sayOnce(String message) {
    if (said.size() < MAX_SAID_ONCE && said.add(message)) {
      say(message);
    }
  }

  /** From now on the job may catch this process's signals, and may exit. */
  public void ownProcess() {
    ownsProcess = true;
    if (!spec.settings().text(Setting.CHECKPOINT_DIR).isEmpty()) {
      catchSignals();
    }
  }

  @Override
  public synchronized void catchSignals() {
    if (ownsProcess && listener == null && !closed) {
      IntConsumer added = this::onSignal;
      StopSignals.add(added);
      listener = added;
      LauncherPort launcher = spec.launcherPort();
      if (launcher != null) {
        launcher.catchesSignals(grace());
      }
    }
  }

  private Duration grace() {
    return spec.settings().duration(Setting.CHECKPOINT_GRACE);
  }

  /**
   * Runs on the daemon thread that the JDK starts for each signal. Without a launcher, that thread
   * waits out the grace period and then exits. With one, the launcher does the timing.
   */
  private void onSignal(int number) {
    stopRequested = true;
    LauncherPort launcher = spec.launcherPort();
    if (launcher != null) {
      launcher.signalled(number);
    } else if (signalled.compareAndSet(false, true)) {
      Thread.currentThread().setName("muster-grace");
      try {
        Thread.sleep(grace().toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      if (!stopped.get()) {
        say(overdue(grace()));
      }
      System.exit(stopped.get() ? STOPPED_STATUS : SIGNALLED_STATUS + number);
    }
  }

  public static String overdue(Duration grace) {
    return "no checkpoint was saved within %s (%s) of the signal, so the job is ended without one"
        .formatted(Setting.CHECKPOINT_GRACE.key(), Setting.describe(grace));
  }

  @Override
  public boolean isStopRequested() {
    return stopRequested;
  }

  @Override
  public void requestStop() {
    if (ownsProcess) {
      stopRequested = true;
    }
  }

  @Override
  public void exitAfter(CompletableFuture<?> run) {
    if (!ownsProcess) {
      throw new MusterException(
          "a signal to another JVM of the job has stopped this loop at a checkpoint");
    } else if (stopped.compareAndSet(false, true)) {
      LauncherPort launcher = spec.launcherPort();
      if (launcher != null) {
        launcher.stopped();
      }
      // A thread of its own does the exit, because during a call no other thread of this JVM may be
      // waiting for the run.
      Thread exit = new Thread(this::exitIfStopped, "muster-exit");
      exit.setDaemon(false);
      var unused = run.thenRun(exit::start);
    }
  }

  /** Never returns after a stop, so that no caller takes a stopped run for a finished one. */
  public void exitIfStopped() {
    if (stopped.get()) {
      closeNode.run();
      System.exit(STOPPED_STATUS);
    }
  }

  /**
   * Gives the signals back to their former handlers. After a stop it keeps them, so that a second
   * signal cannot change the exit status.
   */
  public synchronized void close() {
    closed = true;
    if (listener != null && !stopped.get()) {
      StopSignals.remove(listener);
    }
  }
}
