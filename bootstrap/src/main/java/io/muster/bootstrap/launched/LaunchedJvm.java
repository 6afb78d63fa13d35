package io.muster.bootstrap.launched;

import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Program;
import io.muster.actors.node.Node;
import io.muster.actors.security.Secret;
import io.muster.actors.spec.NodeSpec;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.rendezvous.Addresses;
import io.muster.bootstrap.rendezvous.NodeOptions;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What {@code Muster.run} and {@code start} do in a JVM that the launcher started. Thread-safe. */
public final class LaunchedJvm {
  private static final long WARM_UP_DELAY_MILLIS = 200;

  private static volatile @Nullable LaunchedJvm current;

  private final int index;
  private final Secret secret;
  private final ToJvm.Startup startup;
  private final ControlConnection line;
  private final AgentConnection agentConnection;
  private final RankOutput output;
  private final AtomicBoolean used = new AtomicBoolean();
  private volatile @Nullable Throwable verdict;
  private volatile @Nullable ProfileFeed profile;

  private LaunchedJvm(
      int index, Secret secret, ToJvm.Startup startup, String mainClass, ControlConnection line) {
    this.index = index;
    this.secret = secret;
    this.startup = startup;
    this.line = line;
    output = RankOutput.install(startup.rankIds(), startup.tagOutput());
    if (index == 0 && startup.listing().isEmpty()) {
      // On the launcher's own host this JVM has the user's standard input itself.
      System.setIn(
          new BufferedInputStream(
              new RequestedInput(
                  new FileInputStream(FileDescriptor.in),
                  () -> line.send(new FromJvm.WantsInput()))));
    }
    agentConnection = AgentConnection.hold(line, startup, mainClass, this::beforeExit);
  }

  private void beforeExit() {
    output.flush();
    finishProfile();
  }

  private void finishProfile() {
    ProfileFeed feed = profile;
    if (feed != null) {
      feed.finish();
    }
  }

  static LaunchedJvm install(
      int index, Secret secret, ToJvm.Startup startup, String mainClass, ControlConnection line) {
    LaunchedJvm jvm = new LaunchedJvm(index, secret, startup, mainClass, line);
    current = jvm;
    return jvm;
  }

  /** Returns null unless the launcher started this JVM. */
  public static @Nullable LaunchedJvm current() {
    return current;
  }

  /** Returns the settings from the command line. */
  public Map<String, String> overrides() {
    Map<String, String> overrides = new LinkedHashMap<>();
    startup.settings().forEach(choice -> overrides.put(choice.key(), choice.value()));
    return overrides;
  }

  public void run(NodeOptions nodeOptions, Program program) {
    try (Node node = register(nodeOptions, false)) {
      try {
        if (isFounder()) {
          node.runOnce(program);
        } else {
          DaemonThreads.start("warm-up", () -> warmUp(nodeOptions));
          Spawner.Assignment assignment = agentConnection.awaitAssignment();
          assignment.placements().stream()
              .filter(placement -> placement.jvm() == index)
              .forEach(placement -> output.become(placement.id()));
          node.runSpawned(program, assignment);
        }
        line.send(new FromJvm.Concluded(""));
      } catch (RuntimeException | Error e) {
        verdict = e;
        line.send(new FromJvm.Concluded(Reporter.clip(describe(e))));
        throw e;
      }
    }
  }

  /**
   * Runs the {@link WarmUpJob} in a spare. It first waits a moment, because a JVM that was started
   * for a particular rank gets that rank at once, and should not be slowed.
   */
  private void warmUp(NodeOptions nodeOptions) throws InterruptedException {
    Thread.sleep(WARM_UP_DELAY_MILLIS);
    if (!agentConnection.isAssigned()) {
      WarmUpJob.run(nodeOptions, startup.host());
    }
  }

  public Job start(NodeOptions nodeOptions) {
    if (!isFounder()) {
      line.send(
          new FromJvm.Warn("--spares has no effect: a started Job spawns inside its own JVMs"));
      agentConnection.leave();
      agentConnection.halt(0);
    }
    return register(nodeOptions, true).job();
  }

  boolean hasJoined() {
    return used.get();
  }

  private boolean isFounder() {
    return !startup.rankIds().isEmpty();
  }

  private Node register(NodeOptions nodeOptions, boolean service) {
    if (used.getAndSet(true)) {
      throw new IllegalStateException(
          "a JVM that `muster run` started joins its job once; to run several programs, call"
              + " Muster.builder().start() once, and Job.run for each");
    }
    Settings settings = nodeOptions.settings();
    int ranks = startup.rankIds().size();
    Node node =
        Node.start(
            nodeOptions.spec(
                index,
                ranks,
                startup.host(),
                peering(settings),
                agentConnection.launcherPort(),
                startup.tracing()));
    TraceFeed trace = startup.tracing() ? TraceFeed.start(node, line) : null;
    profile = startup.profiling() ? ProfileFeed.start(node, line) : null;
    node.onClose(
        () -> {
          if (trace != null) {
            trace.finish();
          }
          finishProfile();
          agentConnection.leave();
        });
    agentConnection.register(
        node,
        new FromJvm.Register(
            node.contact(),
            nodeOptions.terms(startup.jvms()),
            service,
            settings.text(Setting.SHARED_MEMORY_DIR),
            settings.duration(Setting.SILENCE_TIMEOUT).toMillis(),
            settings.duration(Setting.JOIN_TIMEOUT).toMillis()));
    return node;
  }

  private NodeSpec.@Nullable Peering peering(Settings settings) {
    if (startup.address().isEmpty()) {
      return null;
    }
    InetAddress usual;
    try {
      usual = Addresses.parse(startup.address());
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(e);
    }
    return new NodeSpec.Peering(
        startup.jobId(),
        secret.derive(startup.jobId()),
        Addresses.choose(settings, usual),
        startup.jvms(),
        null);
  }

  List<String> arguments() {
    return MpiProgram.arguments(startup);
  }

  int ranks() {
    return startup.rankIds().size();
  }

  /** Ends the job, as one whose program cannot be run that way. Never returns. */
  void refuse(String reason) {
    line.send(new FromJvm.Unusable(reason));
    System.exit(ExitStatus.USAGE);
  }

  /** Has the launcher print the stack trace, end every JVM, and exit with that status. */
  void abort(int status, Throwable where) {
    output.flush();
    line.send(new FromJvm.Aborted(status, Reporter.stackTrace(where)));
    line.flush(AgentConnection.TIMEOUT);
  }

  @SuppressWarnings("ReferenceEquality") // The very exception that the launcher knows of.
  void mainThrew(Throwable thrown) {
    if (thrown != verdict) {
      agentConnection.launcherPort().threw(FromJvm.WHOLE_JVM, thrown);
    }
  }

  private static String describe(Throwable failure) {
    String message = failure.getMessage();
    return failure instanceof JobFailedException && message != null && !message.isEmpty()
        ? message
        : failure.toString();
  }
}
