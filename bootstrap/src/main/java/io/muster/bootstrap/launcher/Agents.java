package io.muster.bootstrap.launcher;

import io.muster.actors.checkpoint.StopSignals;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.actors.system.ActorSystems;
import io.muster.bootstrap.agent.Agent;
import io.muster.bootstrap.agent.AgentMain;
import io.muster.bootstrap.cache.ClassArchive;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.FromAgent;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.process.ChildProcess;
import io.muster.bootstrap.process.Console;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.process.StandardInput;
import io.muster.bootstrap.profile.ProfileReport;
import io.muster.bootstrap.status.JobStatus;
import io.muster.bootstrap.status.TraceFile;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts the job's agents, and passes what they report on to the {@link Supervisor}. The agent of
 * the launcher's own host is an object in this process. Each other agent is a process that ssh or
 * srun starts, and a thread here reads its line. One more thread gives the supervisor its ticks.
 * Thread-safe.
 */
final class Agents {
  private static final Duration HELLO_TIMEOUT = Duration.ofSeconds(30);

  /**
   * When an agent's line closes, how long to wait for the exit status of its ssh, which tells why.
   */
  private static final Duration FOR_STATUS = Duration.ofMillis(500);

  /** How long the last output of a finished agent may pause. */
  private static final Duration QUIET = Duration.ofSeconds(5);

  private final Supervisor supervisor;
  private final IntConsumer onSignal;
  private final ReadyHosts readyHosts;
  private final Secret secret;
  private final Console console;
  private final @Nullable TraceFile trace;
  private final @Nullable ProfileReport profile;
  private final StandardInput input = new StandardInput();
  private final StatusCollector statusQueries = new StatusCollector();
  private final List<Agent> own = new CopyOnWriteArrayList<>();
  private final Map<Integer, ChildProcess> sshByHost = new ConcurrentHashMap<>();
  private volatile @Nullable SecurePort securePort;
  private volatile boolean catchesSignals;

  Agents(
      Supervisor supervisor,
      ReadyHosts readyHosts,
      Secret secret,
      Console console,
      @Nullable TraceFile trace,
      @Nullable ProfileReport profile) {
    this.supervisor = supervisor;
    this.onSignal = supervisor::requestStop;
    this.readyHosts = readyHosts;
    this.secret = secret;
    this.console = console;
    this.trace = trace;
    this.profile = profile;
  }

  Supervisor supervisor() {
    return supervisor;
  }

  /** {@code archive} is that of the launcher's own host. */
  void start(ClassArchive archive, String launcherMain) throws IOException {
    ToAgent.Startup first = supervisor.startupOf(supervisor.agents().get(0));
    if (first.wholeLines()) {
      console.share(first.output(), first.error());
    }
    if (readyHosts.all().stream().anyMatch(ReadyHost::isRemote)) {
      SecurePort bound = SecurePort.bind(readyHosts.listenAddress());
      securePort = bound;
      ControlConnection.serve(bound, secret, FromAgent.PURPOSE, this::serve);
    }
    for (AgentProxy agent : supervisor.agents()) {
      if (!agent.readyHost.isRemote()) {
        startOwn(agent, archive);
      } else {
        DaemonThreads.start("ssh-" + agent.index, () -> runRemote(agent, launcherMain));
      }
    }
    DaemonThreads.start(
        "clock",
        () -> {
          while (true) {
            long millis = supervisor.tickMillis();
            Thread.sleep(millis);
            supervisor.tick(millis);
          }
        });
  }

  private void startOwn(AgentProxy proxy, ClassArchive archive) throws IOException {
    // Its cluster member would otherwise say that the launcher has no logging provider.
    System.getProperties().putIfAbsent("slf4j.internal.verbosity", "ERROR");
    Agent agent =
        Agent.start(
            supervisor.startupOf(proxy), secret, message -> heard(proxy, message), console, null);
    own.add(agent);
    agent.use(archive);
    supervisor.connected(
        proxy, ActorSystems.literal(proxy.readyHost.launcherAddress()), agent::execute, () -> {});
  }

  private void runRemote(AgentProxy agent, String launcherMain) throws InterruptedException {
    List<String> arguments =
        List.of(
            agent.readyHost.launcherAddress().getHostAddress(),
            String.valueOf(Objects.requireNonNull(securePort).port()),
            String.valueOf(agent.index),
            launcherMain,
            String.valueOf(readyHosts.encryptsLines()));
    try {
      Process process =
          readyHosts
              .remote(agent.readyHost)
              .startAgent(
                  readyHosts.musterJars(),
                  StartupMessages.encodings(),
                  AgentMain.class.getName(),
                  arguments);
      // The first host has rank 0.
      ChildProcess ssh =
          ChildProcess.attach(process, secret, agent.index == 0 ? input : null, console);
      sshByHost.put(agent.index, ssh);
      int status = ssh.awaitExit();
      // Ctrl-C reaches ssh as well, whose end is then no loss to report.
      if (status != ExitStatus.SSH_FAILED || !supervisor.awaitOver(FOR_STATUS)) {
        supervisor.lostTouch(agent, causeOf(status));
      }
    } catch (LaunchException e) {
      supervisor.lostTouch(agent, "could not be started (" + e.getMessage() + ")");
    }
  }

  private static String causeOf(int sshStatus) {
    return sshStatus == ExitStatus.SSH_FAILED
        ? "lost its ssh connection"
        : "lost its host's agent, which " + ExitStatus.describe(sshStatus);
  }

  /** Serves a connection that has passed the handshake, until it closes. */
  private void serve(ControlConnection line) throws IOException, InterruptedException {
    if (line.receive(FromAgent.class, HELLO_TIMEOUT) instanceof FromAgent.Hello hello) {
      AgentProxy agent = supervisor.agents().get(hello.host());
      Runnable disconnect =
          () -> {
            line.close();
            readyHosts.remote(agent.readyHost).close();
          };
      if (supervisor.connected(agent, hello.address(), line::send, disconnect)) {
        listen(agent, line);
      }
    }
  }

  private void listen(AgentProxy agent, ControlConnection line) throws InterruptedException {
    try {
      while (true) {
        heard(agent, line.receive(FromAgent.class, ControlConnection.FOREVER));
      }
    } catch (IOException closed) {
      ChildProcess ssh = sshByHost.get(agent.index);
      OptionalInt status = ssh == null ? OptionalInt.empty() : ssh.awaitExit(FOR_STATUS);
      supervisor.lostTouch(
          agent,
          status.isPresent() ? causeOf(status.getAsInt()) : "lost its connection to the launcher");
    }
  }

  /** From now on, a stop signal makes the job stop at a checkpoint. */
  void catchSignals() {
    catchesSignals = true;
    StopSignals.add(onSignal);
  }

  /**
   * An agent has caught a stop signal. A job that has a checkpoint folder saves and stops. Any
   * other job loses that host, as it would if the signal had not been caught.
   */
  private void signalled(AgentProxy agent, int number) {
    if (catchesSignals) {
      supervisor.requestStop(number);
    } else {
      supervisor.heard(
          agent, new FromAgent.Failed("lost its host's agent, which was sent signal " + number));
    }
  }

  private void heard(AgentProxy agent, FromAgent message) {
    if (message instanceof FromAgent.Heard heard
        && heard.message() instanceof FromJvm.CatchesSignals) {
      catchSignals();
    }
    if (message instanceof FromAgent.Heard heard
        && heard.message() instanceof FromJvm.Trace batch
        && trace != null) {
      trace.add(batch.events(), agent.readyHost.name(), aheadNanos(agent));
    } else if (message instanceof FromAgent.Heard heard
        && heard.message() instanceof FromJvm.Profile figures
        && profile != null) {
      profile.update(heard.jvm(), agent.readyHost.name(), aheadNanos(agent), figures);
    } else if (message instanceof FromAgent.Heard heard
        && heard.message() instanceof FromJvm.Reports reports) {
      statusQueries.answered(heard.jvm(), reports);
    } else if (message instanceof FromAgent.Heard heard
        && heard.message() instanceof FromJvm.Inspected inspected) {
      statusQueries.answered(heard.jvm(), inspected);
    } else if (message instanceof FromAgent.Heard heard
        && heard.message() instanceof FromJvm.WantsInput) {
      input.request();
    } else if (message instanceof FromAgent.Signalled signal) {
      signalled(agent, signal.number());
    } else if (message instanceof FromAgent.WantsAllInput) {
      input.requestAll();
    } else {
      supervisor.heard(agent, message);
    }
  }

  private long aheadNanos(AgentProxy agent) {
    synchronized (supervisor) {
      return agent.lease.aheadNanos();
    }
  }

  JobStatus snapshot(boolean stacks) {
    return statusQueries.take(supervisor, stacks);
  }

  /** Ends every JVM, and drops the hosts that have not said that they are done. */
  void finish() throws InterruptedException {
    supervisor.stopAgents();
    if (!supervisor.isAskedToStop()) {
      // If a signal has come, the handler stays, so that a second signal cannot change the exit
      // status.
      StopSignals.remove(onSignal);
    }
    synchronized (supervisor) {
      for (AgentProxy agent : supervisor.agents()) {
        if (agent.readyHost.isRemote() && (!agent.finished || agent.cause != null)) {
          readyHosts.remote(agent.readyHost).close();
        }
      }
    }
    input.close();
    SecurePort bound = securePort;
    if (bound != null) {
      bound.close();
    }
  }

  /** Waits until all that the JVMs printed has been copied. */
  void drain() throws InterruptedException {
    for (Agent agent : own) {
      agent.drain();
    }
    for (ChildProcess ssh : sshByHost.values()) {
      ssh.drain(QUIET);
      ssh.kill();
    }
  }
}
