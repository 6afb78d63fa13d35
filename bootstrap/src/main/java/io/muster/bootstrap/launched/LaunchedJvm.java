package io.muster.bootstrap.launched;

import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Program;
import io.muster.actors.node.Node;
import io.muster.actors.node.NodeSpec;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.Daemon;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.Line;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.rendezvous.Addresses;
import io.muster.bootstrap.rendezvous.Blueprint;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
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
  private static final long DRILL_DELAY_MILLIS = 200;

  private static volatile @Nullable LaunchedJvm current;

  private final int index;
  private final Secret secret;
  private final ToJvm.Brief brief;
  private final Line line;
  private final Tether tether;
  private final RankOutput output;
  private final AtomicBoolean used = new AtomicBoolean();
  private volatile @Nullable Throwable verdict;

  private LaunchedJvm(int index, Secret secret, ToJvm.Brief brief, Line line) {
    this.index = index;
    this.secret = secret;
    this.brief = brief;
    this.line = line;
    output = RankOutput.install(brief.rankIds(), brief.tagOutput());
    tether = Tether.hold(line, brief, output::flush);
  }

  static LaunchedJvm install(int index, Secret secret, ToJvm.Brief brief, Line line) {
    LaunchedJvm jvm = new LaunchedJvm(index, secret, brief, line);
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
    brief.settings().forEach(choice -> overrides.put(choice.key(), choice.value()));
    return overrides;
  }

  public void run(Blueprint blueprint, Program program) {
    try (Node node = enrol(blueprint, false)) {
      try {
        if (isFounder()) {
          node.runOnce(program);
        } else {
          Daemon.start("drill", () -> drill(blueprint));
          Spawner.Assignment assignment = tether.awaitAssignment();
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

  /** A JVM that was started for a rank gets it at once, and has no time for this. */
  private void drill(Blueprint blueprint) throws InterruptedException {
    Thread.sleep(DRILL_DELAY_MILLIS);
    if (!tether.isAssigned()) {
      Drill.run(blueprint, brief.host());
    }
  }

  public Job start(Blueprint blueprint) {
    if (!isFounder()) {
      line.send(
          new FromJvm.Warn("--spares has no effect: a started Job spawns inside its own JVMs"));
      tether.leave();
      tether.halt(0);
    }
    return enrol(blueprint, true).job();
  }

  private boolean isFounder() {
    return !brief.rankIds().isEmpty();
  }

  private Node enrol(Blueprint blueprint, boolean service) {
    if (used.getAndSet(true)) {
      throw new IllegalStateException(
          "a JVM that `muster run` started joins its job once; to run several programs, call"
              + " Muster.builder().start() once, and Job.run for each");
    }
    Settings settings = blueprint.settings();
    int ranks = brief.rankIds().size();
    Node node =
        Node.start(
            blueprint.spec(
                index, ranks, brief.host(), peering(settings), tether.overseer(), brief.tracing()));
    TraceFeed trace = brief.tracing() ? TraceFeed.start(node, line) : null;
    node.onClose(
        () -> {
          if (trace != null) {
            trace.finish();
          }
          tether.leave();
        });
    tether.enrol(
        node,
        new FromJvm.Enrol(
            node.contact(),
            blueprint.terms(brief.jvms()),
            service,
            settings.text(Setting.SHARED_MEMORY_DIR),
            settings.duration(Setting.SILENCE_TIMEOUT).toMillis(),
            settings.duration(Setting.JOIN_TIMEOUT).toMillis()));
    return node;
  }

  private NodeSpec.@Nullable Peering peering(Settings settings) {
    if (brief.address().isEmpty()) {
      return null;
    }
    InetAddress usual;
    try {
      usual = Addresses.parse(brief.address());
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(e);
    }
    return new NodeSpec.Peering(
        brief.jobId(),
        secret.derive(brief.jobId()),
        Addresses.choose(settings, usual),
        brief.jvms(),
        null);
  }

  List<String> arguments() {
    return brief.arguments();
  }

  void unusable(String reason) {
    line.send(new FromJvm.Unusable(reason));
  }

  @SuppressWarnings("ReferenceEquality") // The very exception that the launcher knows of.
  void mainThrew(Throwable thrown) {
    if (thrown != verdict) {
      tether.overseer().threw(FromJvm.WHOLE_JVM, thrown);
    }
  }

  private static String describe(Throwable failure) {
    String message = failure.getMessage();
    return failure instanceof JobFailedException && message != null && !message.isEmpty()
        ? message
        : failure.toString();
  }
}
