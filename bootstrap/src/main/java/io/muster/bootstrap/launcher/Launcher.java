package io.muster.bootstrap.launcher;

import io.muster.actors.security.Secret;
import io.muster.bootstrap.agent.Agent;
import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.cache.ClassArchive;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.process.Console;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.profile.ProfileReport;
import io.muster.bootstrap.program.ClassPaths;
import io.muster.bootstrap.rendezvous.JobIds;
import io.muster.bootstrap.status.JobFile;
import io.muster.bootstrap.status.StatusPort;
import io.muster.bootstrap.status.TraceFile;
import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs one job from its {@link JobSpec} to its exit status, and leaves nothing behind. It starts an
 * agent on each host, introduces the JVMs to each other, and through its {@link Supervisor} is the
 * one authority on which of them are dead.
 */
public final class Launcher {

  private static final Duration UNLIMITED = Duration.ofDays(365_000);

  private final JobSpec plan;
  private final Cache cache;
  private final Console console;

  private @Nullable TraceFile trace;
  private @Nullable ProfileReport profile;

  private @Nullable Agents agents;
  private @Nullable StatusPort statusPort;
  private boolean tornDown;
  private boolean fileLost;

  public Launcher(JobSpec plan, Cache cache, Console console) {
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
    Agents running;
    boolean inTime;
    try {
      int jvmsPerHost = Capacity.check(plan);
      openFiles();
      List<Path> muster = ClassPaths.muster();
      ReadyHosts readyHosts = ReadyHosts.prepare(plan, cache, muster);
      ClassArchive archive = ClassArchive.prepare(cache, muster, launcherMain, console::say);
      running = start(readyHosts, archive, jvmsPerHost, launcherMain);
      inTime = awaitEnd(running);
    } finally {
      tearDown();
    }
    running.drain();
    writeProfile();
    int status = inTime ? running.supervisor().announce() : ExitStatus.TIMED_OUT;
    return status == ExitStatus.OK && fileLost ? ExitStatus.FAILED : status;
  }

  private synchronized void openFiles() {
    ProfileReport.Request request = plan.profile();
    profile = request == null ? null : new ProfileReport(request, plan.program().name());
    try {
      trace = plan.trace() == null ? null : TraceFile.create(plan.trace());
    } catch (IOException e) {
      throw LaunchException.usage("cannot write the trace: " + e.getMessage());
    }
  }

  /** Writes the profile once. Both the job's normal end and a signal's stop call this. */
  private synchronized void writeProfile() {
    if (profile != null && agents != null) {
      fileLost |= !profile.write(console::say);
      profile = null;
    }
  }

  private synchronized Agents start(
      ReadyHosts readyHosts, ClassArchive archive, int jvmsPerHost, String launcherMain)
      throws IOException, InterruptedException {
    if (tornDown) {
      throw new InterruptedException("the launch was stopped");
    }
    Secret secret = Secret.random();
    Path listing = JobFile.file(cache, ProcessHandle.current().pid());
    StartupMessages startups =
        new StartupMessages(
            plan, plan.founders().size(), readyHosts.all().size(), JobIds.fresh(), listing);
    Agents started =
        new Agents(
            new Supervisor(startups, readyHosts.all(), jvmsPerHost, console::say),
            readyHosts,
            secret,
            console,
            trace,
            profile);
    agents = started;
    if (!plan.settings().text(Setting.CHECKPOINT_DIR).isEmpty()) {
      started.catchSignals();
    }
    started.start(archive, launcherMain);
    statusPort =
        StatusPort.open(
            listing, secret, plan.hosts().size(), plan.program().name(), started::snapshot);
    return started;
  }

  /** Tells whether the job ended before its time limit. */
  private boolean awaitEnd(Agents running) throws InterruptedException {
    Supervisor supervisor = running.supervisor();
    var unused = console.broken().thenAccept(cause -> outputBroke(supervisor, cause));
    boolean inTime = supervisor.awaitOver(Objects.requireNonNullElse(plan.timeout(), UNLIMITED));
    if (!inTime) {
      console.say(
          "the job ran into its --timeout, and is ended\n" + running.snapshot(false).text());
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
    Agents running = tearDown();
    if (running != null) {
      DaemonThreads.start("drain", running::drain).join(Agent.GRACE.toMillis());
      writeProfile();
    }
  }

  private synchronized @Nullable Agents tearDown() throws InterruptedException {
    if (tornDown) {
      return agents;
    }
    tornDown = true;
    if (agents == null) {
      // Hosts are being prepared, or a class archive is being recorded.
      ProcessHandle.current().descendants().toList().forEach(ProcessHandle::destroyForcibly);
    } else {
      agents.supervisor().abort(ExitStatus.FAILED, "");
      agents.finish();
    }
    closeFiles();
    return agents;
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
      fileLost = true;
      console.say("the trace in " + plan.trace() + " ends early: " + e.getMessage());
    }
  }
}
