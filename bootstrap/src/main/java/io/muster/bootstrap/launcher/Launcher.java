package io.muster.bootstrap.launcher;

import io.muster.actors.security.Gate;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.cache.ClassArchive;
import io.muster.bootstrap.control.Daemon;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.Console;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.process.StandardInput;
import io.muster.bootstrap.program.ClassPaths;
import io.muster.bootstrap.rendezvous.JobIds;
import io.muster.bootstrap.status.Listing;
import io.muster.bootstrap.status.StatusPort;
import io.muster.bootstrap.status.TraceFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs one job from its {@link Plan} to its exit status, and leaves nothing behind. It is a plain
 * process beside the job, with no actors: it starts JVMs, introduces them to each other, and is the
 * one authority on which of them are dead.
 */
public final class Launcher {
  private static final Duration GRACE = Duration.ofSeconds(2);
  private static final Duration UNLIMITED = Duration.ofDays(365_000);

  private final Plan plan;
  private final Cache cache;
  private final Console console;
  private final String jobId = JobIds.fresh();
  private final StandardInput input = new StandardInput();
  private @Nullable TraceFile trace;
  private @Nullable Gate gate;
  private @Nullable Watch watch;
  private @Nullable StatusPort statusPort;
  private boolean tornDown;
  private boolean traceLost;

  public Launcher(Plan plan, Cache cache, Console console) {
    this.plan = plan;
    this.cache = cache;
    this.console = console;
  }

  /**
   * Runs the job.
   *
   * @param launcherMain the main class of the {@code muster} command
   * @throws LaunchException if it cannot start
   */
  public int run(String launcherMain) throws IOException, InterruptedException {
    Watch running;
    boolean inTime;
    try {
      int jvmsPerHost = Capacity.check(plan);
      openTrace();
      List<Path> muster = ClassPaths.muster();
      // Muster's jars come first, so that one class archive serves every program.
      Sites sites =
          Sites.prepare(plan, cache, ClassPaths.concat(muster, plan.program().classPath()));
      ClassArchive archive = ClassArchive.prepare(cache, muster, launcherMain, console::say);
      running = start(sites, archive, jvmsPerHost);
      inTime = awaitEnd(running);
    } finally {
      tearDown();
    }
    running.drain();
    int status = inTime ? running.supervisor().pronounce() : ExitStatus.TIMED_OUT;
    return status == ExitStatus.OK && traceLost ? ExitStatus.FAILED : status;
  }

  private synchronized void openTrace() {
    try {
      trace = plan.trace() == null ? null : TraceFile.create(plan.trace());
    } catch (IOException e) {
      throw LaunchException.usage("cannot write the trace: " + e.getMessage());
    }
  }

  private synchronized Watch start(Sites sites, ClassArchive archive, int jvmsPerHost)
      throws IOException, InterruptedException {
    if (tornDown) {
      throw new InterruptedException("the launch was stopped");
    }
    int founders = plan.founders().size();
    ToJvm.Reach reach = sites.all().size() > 1 ? ToJvm.Reach.MANY_HOSTS : ToJvm.Reach.ONE_HOST;
    Secret secret = Secret.random();
    Path listing = Listing.file(cache, ProcessHandle.current().pid());
    gate = Gate.bind(sites.listenAddress());
    Starter starter =
        new Starter(
            plan,
            founders,
            founders + plan.spares() == 1 ? ToJvm.Reach.ALONE : reach,
            jobId,
            secret,
            gate.port(),
            archive,
            listing,
            console,
            input);
    Watch started = new Watch(starter, sites, jvmsPerHost, trace);
    watch = started;
    started.begin();
    gate.open(secret, FromJvm.PURPOSE, started::serve);
    statusPort =
        StatusPort.open(
            listing, secret, plan.hosts().size(), plan.program().name(), started::snapshot);
    return started;
  }

  /** Tells whether the job ended before its time limit. */
  private boolean awaitEnd(Watch running) throws InterruptedException {
    Supervisor supervisor = running.supervisor();
    var unused = console.broken().thenAccept(cause -> outputBroke(supervisor, cause));
    boolean inTime = supervisor.awaitOver(Objects.requireNonNullElse(plan.timeout(), UNLIMITED));
    if (!inTime) {
      console.say("the job ran into its --timeout, and is ended\n" + running.snapshot().text());
    }
    return inTime;
  }

  private static void outputBroke(Supervisor supervisor, IOException cause) {
    if (String.valueOf(cause.getMessage()).contains("pipe")) {
      supervisor.abort(ExitStatus.BROKEN_PIPE, "");
    } else {
      supervisor.abort(ExitStatus.FAILED, "cannot write the output: " + cause.getMessage());
    }
  }

  /** Ends the job at a signal's request. Any thread may call it, at any time. */
  public void stop() throws InterruptedException {
    Watch running = tearDown();
    if (running != null) {
      Daemon.start("drain", running::drain).join(GRACE.toMillis());
    }
  }

  private synchronized @Nullable Watch tearDown() throws InterruptedException {
    if (tornDown) {
      return watch;
    }
    tornDown = true;
    if (watch != null) {
      watch.supervisor().abort(ExitStatus.FAILED, "");
    }
    // A job that is cut short takes its programs' own child processes with it.
    boolean early = watch == null || watch.supervisor().hasStragglers();
    List<ProcessHandle> family = early ? ProcessHandle.current().descendants().toList() : List.of();
    if (watch != null) {
      watch.supervisor().dismiss(GRACE);
    }
    family.forEach(ProcessHandle::destroyForcibly);
    if (watch != null) {
      Leftovers.sweep(watch.supervisor(), jobId);
    }
    input.close();
    if (gate != null) {
      gate.close();
    }
    closeFiles();
    return watch;
  }

  private void closeFiles() {
    try {
      if (statusPort != null) {
        statusPort.close();
      }
    } catch (IOException expected) {
      // `muster status` drops the listing of a launcher that is gone.
    }
    try {
      if (trace != null) {
        trace.close();
      }
    } catch (IOException e) {
      traceLost = true;
      console.say("the trace in " + plan.trace() + " ends early: " + e.getMessage());
    }
  }
}
