package io.muster.bootstrap.agent;

import io.muster.actors.security.Secret;
import io.muster.actors.system.ActorSystems;
import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.cache.ClassArchive;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.FromAgent;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.process.ChildProcess;
import io.muster.bootstrap.process.Console;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.Signals;
import io.muster.bootstrap.process.StandardInput;
import io.muster.bootstrap.program.ClassPaths;
import io.muster.bootstrap.rendezvous.Addresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The main class of the {@link Agent} on a host other than the launcher's. Each ping from the
 * launcher renews a <em>lease</em>, which lets this host's JVMs run for a while longer. The agent
 * passes the lease on to its JVMs, and each halts itself when the lease expires, even if the agent
 * is cut off, paused or killed. So once the lease is over, the launcher can safely declare them
 * dead.
 *
 * <p>Its arguments are the launcher's address and port, the host's index, the main class of the
 * {@code muster} command, and whether the line is encrypted. The first line of standard input is
 * the secret; the rest is rank 0's.
 */
public final class AgentMain {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final ControlConnection line;
  private final Console console = new Console();
  private boolean finishing;

  private AgentMain(ControlConnection line) {
    this.line = line;
  }

  public static void main(String[] args) throws InterruptedException {
    try {
      Secret secret = ChildProcess.readSecret();
      InetSocketAddress launcher =
          new InetSocketAddress(Addresses.parse(args[0]), Integer.parseInt(args[1]));
      new AgentMain(
              ControlConnection.dial(
                  launcher, secret, FromAgent.PURPOSE, Boolean.parseBoolean(args[4])))
          .serve(Integer.parseInt(args[2]), secret, args[3]);
    } catch (IOException | IllegalArgumentException e) {
      System.err.printf(
          "muster: %s cannot reach the launcher at %s port %s (%s); muster.address chooses the network%n",
          Addresses.hostName(), args[0], args[1], e.getMessage());
    }
    System.exit(ExitStatus.FAILED);
  }

  private void serve(int host, Secret secret, String launcherMain)
      throws IOException, InterruptedException {
    long answeredNanos = System.nanoTime();
    line.send(new FromAgent.Hello(host, ActorSystems.literal(line.localAddress())));
    ToAgent.Startup startup = (ToAgent.Startup) line.receive(ToAgent.class, TIMEOUT);
    Signals.listen(number -> line.send(new FromAgent.Signalled(number)));
    if (startup.wholeLines()) {
      console.share(startup.output(), startup.error());
    }
    Agent agent = Agent.start(startup, secret, this::report, console, StandardInput.unlimited());
    DaemonThreads.start("archive", () -> prepare(agent, launcherMain));
    var unused =
        agent
            .finished()
            .thenRun(() -> DaemonThreads.start("exit", () -> exit(agent, ExitStatus.OK)));
    try {
      execute(agent, answeredNanos);
    } catch (IOException e) {
      if (finishing) {
        // The job is ending anyway. The programs' shutdown hooks get their full time, and another
        // thread then exits.
        Thread.currentThread().join();
      }
    } finally {
      agent.killAll();
    }
    exit(agent, ExitStatus.FAILED);
  }

  /**
   * Carries out the launcher's commands until the line closes or the lease expires.
   *
   * <p>A lease counts from this agent's previous answer, and not from the ping's arrival. The
   * launcher had that answer before it sent the ping. So however long the ping takes, the lease
   * ends on this host before the launcher counts it as over.
   */
  private void execute(Agent agent, long helloNanos) throws IOException {
    long answeredNanos = helloNanos;
    Long expiryNanos = null;
    while (true) {
      ToAgent command =
          expiryNanos == null
              ? line.receive(ToAgent.class, TIMEOUT)
              : line.receiveBy(ToAgent.class, expiryNanos);
      if (command instanceof ToAgent.Ping ping) {
        long offered = answeredNanos + TimeUnit.MILLISECONDS.toNanos(ping.leaseMillis());
        expiryNanos = expiryNanos == null || offered - expiryNanos > 0 ? offered : expiryNanos;
        agent.renewLease(expiryNanos);
        answeredNanos = System.nanoTime();
        line.send(new FromAgent.Pong(ping.nanos(), answeredNanos));
      } else {
        finishing |= command instanceof ToAgent.Finish;
        agent.execute(command);
      }
    }
  }

  private void prepare(Agent agent, String launcherMain) {
    ClassArchive archive = ClassArchive.NONE;
    try {
      archive =
          ClassArchive.prepare(Cache.locate(), ClassPaths.muster(), launcherMain, console::say);
    } catch (IOException | InterruptedException | RuntimeException e) {
      console.say(
          "%s has no class archive, so its JVMs start slowly (%s)"
              .formatted(Addresses.hostName(), e.getMessage()));
    }
    agent.use(archive);
  }

  private void report(FromAgent message) {
    line.send(message);
    if (message instanceof FromAgent.Heard heard && heard.message() instanceof FromJvm.Trace) {
      // Waiting here keeps events from piling up in this agent when the trace file is slow. They
      // stay in the JVM's own bounded buffer.
      line.flush(TIMEOUT);
    }
  }

  private void exit(Agent agent, int status) throws InterruptedException {
    // A child process may still be recording a class archive.
    ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly);
    line.flush(Agent.GRACE);
    agent.drain();
    console.finish(Agent.GRACE);
    System.exit(status);
  }
}
