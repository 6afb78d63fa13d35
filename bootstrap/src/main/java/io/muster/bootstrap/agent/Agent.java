package io.muster.bootstrap.agent;

import io.muster.actors.link.SharedMemoryFile;
import io.muster.actors.security.Secret;
import io.muster.actors.security.SecurePort;
import io.muster.actors.system.ClusterSpec;
import io.muster.bootstrap.cache.ClassArchive;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.FromAgent;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.ChildProcess;
import io.muster.bootstrap.process.Console;
import io.muster.bootstrap.process.StandardInput;
import io.muster.bootstrap.rendezvous.Addresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one process on a host that looks after the job there. It starts the host's JVMs, carries
 * their messages and output, kills one that falls silent and idle, and reports each exit, which is
 * proof of death. In a job on several hosts it is also its host's member of the cluster, so that no
 * rank's JVM runs remoting, TLS or gossip.
 *
 * <p>The launcher holds its own host's agent; {@link AgentMain} holds any other. Thread-safe.
 */
public final class Agent {
  /** How long the programs' shutdown hooks get at the end, and then a kill. */
  public static final Duration GRACE = Duration.ofSeconds(2);

  private static final Duration HELLO_TIMEOUT = Duration.ofSeconds(30);
  private static final long READER_POLL_MILLIS = 1000;

  private final ToAgent.Startup startup;
  private final Secret secret;
  private final Consumer<FromAgent> launcher;
  private final Console console;
  private final @Nullable StandardInput input;
  private final SecurePort securePort;
  private final JvmCommand jvmCommand;
  private final CompletableFuture<ClassArchive> archive = new CompletableFuture<>();
  private final CompletableFuture<Void> finished = new CompletableFuture<>();

  /** The JVMs that are running, or whose output is still being copied. */
  private final Map<Integer, RankJvm> jvms = new ConcurrentHashMap<>();

  private final Set<String> sharedMemoryDirs = ConcurrentHashMap.newKeySet();
  private final Object registration = new Object();
  private volatile long silenceMillis;
  private volatile ToJvm.@Nullable Lease lease;
  private volatile @Nullable HostMember member;
  private volatile boolean finishing;
  private volatile boolean asksForInput;

  private Agent(
      ToAgent.Startup startup,
      Secret secret,
      Consumer<FromAgent> launcher,
      Console console,
      @Nullable StandardInput input)
      throws IOException {
    this.startup = startup;
    this.secret = secret;
    this.launcher = launcher;
    this.console = console;
    this.input = input;
    silenceMillis = startup.silenceMillis();
    securePort = SecurePort.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    jvmCommand = new JvmCommand(startup, securePort.port());
  }

  /**
   * Starts an agent.
   *
   * @param launcher is called on the agent's own threads, never from within {@link #execute}
   * @param input what the launcher sends for rank 0; null on its own host, where that JVM inherits
   *     its input
   */
  public static Agent start(
      ToAgent.Startup startup,
      Secret secret,
      Consumer<FromAgent> launcher,
      Console console,
      @Nullable StandardInput input)
      throws IOException {
    Agent agent = new Agent(startup, secret, launcher, console, input);
    agent.securePort.open(secret, FromJvm.PURPOSE, agent::serve);
    if (startup.watched()) {
      DaemonThreads.start("heartbeat", agent::beat);
    }
    return agent;
  }

  /** Gives the agent its class archive. It starts no JVM until it has one. */
  public void use(ClassArchive classes) {
    launcher.accept(new FromAgent.Ready());
    archive.complete(classes);
  }

  /** Never blocks. */
  public void execute(ToAgent command) {
    HostMember host = member;
    if (command instanceof ToAgent.Start start && !finishing) {
      start(start);
    } else if (command instanceof ToAgent.Forward forward) {
      find(forward.jvm()).ifPresent(jvm -> jvm.send(forward.message()));
    } else if (command instanceof ToAgent.Kill kill) {
      find(kill.jvm()).ifPresent(RankJvm::kill);
    } else if (command instanceof ToAgent.Form form && host != null) {
      host.form(form.members());
    } else if (command instanceof ToAgent.Down down && host != null) {
      host.down(down.host(), down.notices());
    } else if (command instanceof ToAgent.Finish finish) {
      finishing = true;
      DaemonThreads.start("finish", () -> finish(finish.early()));
    }
  }

  private Optional<RankJvm> find(int index) {
    return Optional.ofNullable(jvms.get(index));
  }

  private void start(ToAgent.Start order) {
    int index = order.jvm();
    RankJvm jvm = new RankJvm(order, launcher);
    jvms.put(index, jvm);
    var unused =
        archive.thenAccept(
            classes ->
                DaemonThreads.start(
                    "process-" + index,
                    () -> {
                      jvm.run(() -> process(order, classes));
                      jvm.drain();
                      jvms.remove(index);
                    }));
  }

  private ChildProcess process(ToAgent.Start order, ClassArchive classes) throws IOException {
    ProcessBuilder command = jvmCommand.of(order.jvm(), order.flags(), classes);
    if (order.jvm() != 0) {
      return ChildProcess.attach(command.start(), secret, null, console);
    } else if (input == null) {
      return ChildProcess.startOnOwnInput(
          command, secret, Path.of(order.startup().listing() + ".handover"), console);
    }
    Process process = command.start();
    DaemonThreads.start("readers", () -> watchInput(process));
    return ChildProcess.attach(process, secret, input, console);
  }

  /**
   * Rank 0's JVM asks the launcher for input when the program reads {@code System.in}. Any other
   * reader, such as a child process, cannot ask. So this watches for a reader that is blocked, and
   * then asks for all of the input.
   */
  private void watchInput(Process jvm) throws InterruptedException {
    while (!jvm.waitFor(READER_POLL_MILLIS, TimeUnit.MILLISECONDS) && !asksForInput) {
      if (InputReaders.anyWaits(jvm.toHandle()) && !asksForInput) {
        launcher.accept(new FromAgent.WantsAllInput());
        return;
      }
    }
  }

  /** Serves a connection that has passed the handshake, until it closes. */
  private void serve(SocketChannel channel) throws IOException {
    try (ControlConnection line = ControlConnection.over(channel)) {
      if (line.receive(FromJvm.class, HELLO_TIMEOUT) instanceof FromJvm.Hello hello) {
        RankJvm jvm = jvms.get(hello.jvm());
        if (jvm != null && jvm.claim()) {
          // First, so that the launcher never hears of the program's exit before this.
          launcher.accept(new FromAgent.Connected(hello.jvm()));
          connect(jvm, line);
          listen(jvm, line);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void connect(RankJvm jvm, ControlConnection line) {
    jvm.connect(line);
    ToJvm.Lease current = lease;
    if (current != null) {
      jvm.send(current);
    }
  }

  /**
   * Passes a new lease on to the JVMs. They halt themselves when it expires, whatever becomes of
   * this agent.
   */
  synchronized void renewLease(long expiryNanos) {
    ToJvm.Lease renewed = new ToJvm.Lease(expiryNanos);
    lease = renewed;
    jvms.values().forEach(jvm -> jvm.send(renewed));
  }

  private void listen(RankJvm jvm, ControlConnection line) throws InterruptedException {
    try {
      while (true) {
        FromJvm message = line.receive(FromJvm.class, ControlConnection.FOREVER);
        if (message instanceof FromJvm.Register register) {
          onRegister(register);
        }
        if (message instanceof FromJvm.WantsInput) {
          asksForInput = true;
        }
        jvm.onMessage(message);
      }
    } catch (IOException expected) {
      // The JVM has ended, or is about to.
    } finally {
      jvm.onHangUp();
    }
  }

  /**
   * Takes the silence timeout and the address from the first JVM that registers, since the program
   * may have chosen others than the launcher knows of.
   */
  private void onRegister(FromJvm.Register register) {
    synchronized (registration) {
      if (sharedMemoryDirs.isEmpty()) {
        silenceMillis = register.silenceMillis();
        if (startup.hosts() > 1) {
          joinCluster(register.contact().address());
        }
      }
      sharedMemoryDirs.add(register.sharedMemoryDir());
    }
  }

  private void joinCluster(String address) {
    try {
      ClusterSpec spec =
          new ClusterSpec(
              startup.host(),
              startup.hosts(),
              secret.derive("agents of " + startup.jobId()),
              Addresses.parse(address),
              Duration.ofMillis(silenceMillis));
      HostMember host =
          HostMember.start(
              spec, launcher, death -> jvms.values().forEach(jvm -> jvm.notifyOf(death)));
      member = host;
      launcher.accept(new FromAgent.Listening(host.self()));
    } catch (IOException e) {
      launcher.accept(
          new FromAgent.Failed(
              "lost its host's agent, which cannot listen at %s (%s)"
                  .formatted(address, e.getMessage())));
    }
  }

  private void beat() throws InterruptedException {
    while (!finishing) {
      long tickMillis = Heartbeat.tickMillis(silenceMillis);
      Thread.sleep(tickMillis);
      jvms.values().forEach(jvm -> jvm.tick(tickMillis, silenceMillis));
    }
  }

  private void finish(boolean early) throws InterruptedException {
    List<ProcessHandle> family =
        early
            ? jvms.values().stream().flatMap(jvm -> jvm.descendants().stream()).toList()
            : List.of();
    jvms.values().forEach(RankJvm::stop);
    awaitExits();
    killAll();
    family.forEach(ProcessHandle::destroyForcibly);
    launcher.accept(new FromAgent.Finished());
    finished.complete(null);
  }

  /** Ends every JVM at once, and deletes the files of those that did not leave in order. */
  void killAll() throws InterruptedException {
    finishing = true;
    jvms.values().forEach(RankJvm::kill);
    awaitExits();
    securePort.close();
    if (input != null) {
      input.close();
    }
    sharedMemoryDirs.forEach(dir -> SharedMemoryFile.sweep(Path.of(dir), startup.jobId()));
  }

  private void awaitExits() throws InterruptedException {
    long deadline = System.nanoTime() + (archive.isDone() ? GRACE.toNanos() : 0);
    for (RankJvm jvm : jvms.values()) {
      jvm.awaitExit(deadline);
    }
  }

  CompletableFuture<Void> finished() {
    return finished;
  }

  /** Waits until all that the ended JVMs printed has been copied. */
  public void drain() throws InterruptedException {
    for (RankJvm jvm : jvms.values()) {
      jvm.drain();
    }
  }
}
