package io.muster.actors.node;

import com.typesafe.config.ConfigException;
import io.muster.Job;
import io.muster.JobFailedException;
import io.muster.Program;
import io.muster.actors.link.TransportActor;
import io.muster.actors.membership.ClusterMember;
import io.muster.actors.membership.Machine;
import io.muster.actors.membership.MembershipActor;
import io.muster.actors.progress.Cores;
import io.muster.actors.security.JobTls;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.NodeSpec;
import io.muster.actors.system.ActorSystems;
import io.muster.actors.system.ClusterSpec;
import io.muster.actors.system.PekkoVersions;
import io.muster.actors.threads.UserThread;
import io.muster.runtime.event.Scope;
import io.muster.runtime.membership.Admissions;
import io.muster.runtime.membership.Roster;
import io.muster.runtime.membership.RosterEntry;
import io.muster.runtime.membership.RosterView;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.run.RankReports;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.status.Activities;
import io.muster.runtime.status.RankReport;
import io.muster.runtime.status.TraceEvent;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/**
 * One JVM's part in a job: a private ActorSystem and the tree of actors in it. Thread-safe.
 *
 * <p>The bootstrap module calls {@link #start}, gives the other JVMs this node's {@link #contact},
 * and then calls {@link #begin}, or {@link #join} in an elastic job. The program works through
 * {@link #job}. {@link NodeWiring} builds the layers, and {@link NodeActor} starts and stops them.
 * A {@link #close} and a failure end in the same ordered stop, which runs on a thread of its own.
 */
public final class Node implements AutoCloseable {
  private final NodeSpec spec;
  private final @Nullable ClusterMember member;
  private final @Nullable Harness harness;
  private final NodeWiring wiring;
  private final NodeJob job;
  private final Duration stopTimeout;
  private final AtomicBoolean stopping = new AtomicBoolean();
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private final CompletableFuture<List<String>> unwound = new CompletableFuture<>();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private final Queue<Runnable> closeActions = new ConcurrentLinkedQueue<>();
  private volatile boolean stopped;
  private volatile boolean failed;
  private volatile String stopReason = "";
  private volatile @Nullable ActorSystem<NodeActor.Command> system;

  @SuppressWarnings("NullAway") // The parts only keep this node until it is whole.
  private Node(NodeSpec spec, @Nullable ClusterMember member, @Nullable Harness harness) {
    this.harness = harness;
    this.spec = spec;
    this.member = member;
    this.stopTimeout = spec.settings().duration(Setting.STOP_TIMEOUT);
    this.wiring = new NodeWiring(spec, member, harness, this::fail, this::close);
    this.job = new NodeJob(spec, wiring, this::close);
  }

  /** Starts the tree and binds its ports, or throws {@link JobFailedException}. */
  public static Node start(NodeSpec spec) {
    ClusterSpec cluster = spec.cluster();
    // Under the launcher, Muster's own Pekko jars lead the class path, so their versions agree.
    if (spec.launcherPort() == null) {
      PekkoVersions.checkAligned();
    }
    try {
      return start(new Node(spec, cluster == null ? null : ClusterMember.open(cluster), null));
    } catch (IOException e) {
      throw failedStart(spec, e);
    }
  }

  /** Starts the tree on the test kit's network. */
  public static Node start(NodeSpec spec, Harness harness) {
    return start(new Node(spec, null, harness));
  }

  private static Node start(Node node) {
    try {
      CompletableFuture.runAsync(node::boot, ActorSystems.onOwnThread("muster-start")).join();
      node.started.join();
      return node;
    } catch (CompletionException e) {
      node.close();
      throw failedStart(node.spec, e.getCause());
    }
  }

  private static JobFailedException failedStart(NodeSpec spec, @Nullable Throwable cause) {
    String advice =
        cause instanceof LinkageError || cause instanceof ConfigException
            ? ". " + PekkoVersions.advice()
            : "";
    return new JobFailedException(
        "JVM %s could not start: %s%s".formatted(spec.jvm(), cause, advice), cause);
  }

  private void boot() {
    if (spec.launcherPort() != null) {
      ownProcess();
    }
    Behavior<NodeActor.Command> root =
        NodeActor.create(wiring.layers, stopTimeout, new Lifecycle());
    NodeSpec.Peering peering = spec.peering();
    ClusterSpec cluster = spec.cluster();
    system =
        peering != null && cluster != null && spec.linksByPekko()
            ? ActorSystems.clustered(root, cluster, peering.advertisedPort(), wiring.threads)
            : ActorSystems.local(root, wiring.threads);
  }

  private final class Lifecycle implements NodeActor.Observer {
    @Override
    public void onStarted() {
      started.complete(null);
    }

    @Override
    public void onFailure(String layer, @Nullable Throwable cause) {
      fail("the %s layer of JVM %s failed: %s".formatted(layer, spec.jvm(), cause), cause);
    }

    @Override
    public void onLayerStopped(String layer) {
      if (harness != null) {
        harness.onLayerStopped(layer);
      }
    }

    @Override
    public void onStopped(List<String> late) {
      unwound.complete(late);
    }
  }

  public Contact contact() {
    NodeSpec.Peering peering = spec.peering();
    long pid = ProcessHandle.current().pid();
    if (peering == null) {
      return new Contact(
          spec.jvm(), spec.ranks(), spec.host(), spec.host(), pid, Cores.ownMask(), "", 0, 0);
    }

    return new Contact(
        spec.jvm(),
        spec.ranks(),
        spec.host(),
        Machine.identity(spec.host()),
        pid,
        Cores.ownMask(),
        ActorSystems.literal(peering.address()),
        wiring.networks.port(),
        member == null ? 0 : member.port());
  }

  /**
   * Tells this node that the job has formed. Call it once, on spares and newcomers too. The
   * founders are JVMs 0, 1, and so on.
   */
  public void begin(List<Contact> founders) {
    Contact self = spec.jvm() < founders.size() ? founders.get(spec.jvm()) : contact();
    begin(
        self,
        founders,
        () -> {
          wiring.engine.begin(founders.stream().map(Contact::ranks).toList());
          NodeSpec.Peering peering = spec.peering();
          if (harness != null || (peering != null && peering.ports() != null)) {
            Roster roster = wiring.engine.roster();
            founders.forEach(
                each ->
                    roster.enrol(
                        new RosterEntry(
                            each.jvm(),
                            nameOfFounder(each.jvm()),
                            each.endpoint(),
                            roster.idsOf(each.jvm()),
                            0,
                            each.toBytes())));
          }
        });
  }

  /** Returns the name in the roster of a founder, and of each JVM that takes its place. */
  public static String nameOfFounder(int index) {
    return "index " + index;
  }

  /**
   * Takes the place of {@link #begin} in an elastic job. The future completes when this JVM is up
   * in the cluster, and every member knows of it.
   */
  public CompletableFuture<Void> join(RosterView view) {
    List<Contact> members = view.members().stream().map(Contact::of).toList();
    begin(contact(), members, () -> wiring.engine.join(view));
    return whenUp().thenCompose(up -> admissions(Admissions::arrive));
  }

  /** Returns a future that completes once this JVM counts towards a majority of its job. */
  public CompletableFuture<Void> whenUp() {
    return member == null ? CompletableFuture.completedFuture(null) : wiring.up.copy();
  }

  /**
   * Waits for the future of {@link #whenUp} or {@link #join}.
   *
   * @throws JobFailedException if the deadline passes, or this node stops first
   */
  public void awaitEntry(CompletableFuture<Void> entry, long deadlineNanos)
      throws InterruptedException {
    String why;
    onClose(() -> entry.cancel(false));
    try {
      // This throws if the JVM has no usable TLS. Pekko would hide that failure, and retry for
      // ever.
      Objects.requireNonNull(spec.peering()).secret().tls().engine(true);
      awaitOrExplain(entry, deadlineNanos);
      return;
    } catch (JobTls.UnavailableException e) {
      why =
          "without a launcher it needs TLS 1.3 with a P-256 key, whatever muster.encrypt is (%s)"
              .formatted(e.getCause());
    } catch (CancellationException | ExecutionException e) {
      why = stopReason;
    } catch (TimeoutException e) {
      why = withFailedDial(whyNotEntered() + " (muster.join-timeout has passed)");
    }
    throw new JobFailedException(
        "JVM %s on %s could not join its job: %s".formatted(spec.jvm(), spec.host(), why));
  }

  /** The join timeout is long, so a wait that outlasts the silence timeout says what it is for. */
  private void awaitOrExplain(CompletableFuture<Void> entry, long deadlineNanos)
      throws InterruptedException, ExecutionException, TimeoutException {
    long silenceNanos = spec.settings().duration(Setting.SILENCE_TIMEOUT).toNanos();
    try {
      entry.get(Math.min(silenceNanos, deadlineNanos - System.nanoTime()), TimeUnit.NANOSECONDS);
    } catch (TimeoutException slow) {
      if (member != null && member.obstacle() != null) {
        wiring.warn(
            "JVM %s is still trying to join its job, but %s"
                .formatted(spec.jvm(), member.obstacle()));
      }
      entry.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
  }

  private String whyNotEntered() {
    return wiring.up.isDone()
        ? "it could not reach every member"
        : Objects.requireNonNullElse(
            member == null ? null : member.obstacle(),
            "it was not up in the job's Pekko Cluster; see that all JVMs run, and reach each other's second port");
  }

  private void begin(Contact self, List<Contact> members, Runnable beginEngine) {
    wiring.adaptWaiting(members, self);
    wiring.driver.locked(
        () -> {
          // First, so that the transport knows this JVM before any link is asked for.
          wiring.transport.tell(new TransportActor.Begin(self));
          wiring.membership.tell(new MembershipActor.Begin(self, members));
          wiring.admit(self);
          members.forEach(wiring::admit);
          beginEngine.run();
          wiring.refreshMembers();
        });
  }

  /** Runs a step of admission under the runtime's lock. */
  public <T> T admissions(Function<Admissions, T> step) {
    return wiring.driver.lockedGet(() -> step.apply(wiring.engine.admissions()));
  }

  /** Returns the live JVMs of an elastic job, those that are still starting included. */
  public List<RosterEntry> roster() {
    return wiring.driver.lockedGet(() -> wiring.engine.roster().view().members());
  }

  /** Ends this JVM's part in the job at once, and with it the runs under way. */
  public void shutOut(String why) {
    if (wiring.members.isRunning()) {
      wiring.warn(why);
    }
    fail(why, null);
  }

  /** A spare or a newcomer has registered. */
  public void admit(Contact joiner) {
    wiring.driver.locked(
        () -> {
          wiring.admit(joiner);
          wiring.engine.admit(joiner.jvm());
          wiring.membership.tell(new MembershipActor.Admit(joiner));
        });
  }

  /**
   * Declares a JVM dead. {@code how} completes a sentence that begins with a rank's name, as in
   * "was killed by signal 9".
   */
  public void provenDead(int jvm, String how) {
    wiring.onDeath(jvm, how);
  }

  /** That JVM has finished and left in order. */
  public void withdrawn(int jvm) {
    wiring.onLeft(jvm);
  }

  /** Lets a job with a checkpoint folder catch this process's signals, and exit at a stop. */
  public void ownProcess() {
    wiring.checkpoints.ownProcess();
  }

  /** Tells whether this node was cut off, evicted or broken, and not just closed. */
  public boolean hasFailed() {
    return failed;
  }

  /** Asks the loops that have a checkpoint folder to save and stop after their current step. */
  public void requestStop() {
    wiring.checkpoints.requestStop();
  }

  /** Tells whether a JVM is dead or has withdrawn, as far as this one knows. */
  public boolean isDead(int jvm) {
    return wiring.driver.lockedGet(() -> wiring.engine.roster().isGone(jvm));
  }

  /** Runs the job's only program on a founder, or throws {@link JobFailedException}. */
  public void runOnce(Program program) {
    job.conclude(() -> wiring.engine.runs().run(program, true));
  }

  /** Runs that program on the rank that this JVM was started for. */
  public void runSpawned(Program program, Spawner.Assignment assignment) {
    job.conclude(() -> wiring.engine.runs().runSpawned(program, assignment));
  }

  /** For tests. Returns null unless this JVM is itself a member of the job's Pekko Cluster. */
  public @Nullable ClusterMember clusterMember() {
    return member;
  }

  public Job job() {
    return job;
  }

  /** Runs an action once, after the node has stopped and before {@link #close} returns. */
  public void onClose(Runnable action) {
    closeActions.add(action);
    if (stopped) {
      runCloseActions();
    }
  }

  private void runCloseActions() {
    for (Runnable action; (action = closeActions.poll()) != null; ) {
      action.run();
    }
  }

  public List<RankReport> report() {
    return RankReports.of(wiring.engine);
  }

  public List<TraceEvent> drainTrace() {
    return wiring.engine.tracer().drain();
  }

  /** Has the ranks record their calls in this profile. Call it before any program runs. */
  public void profileWith(Activities profile) {
    wiring.engine.tracer().profileWith(profile);
  }

  /** Lets the runs under way end, then stops the tree in order. */
  @Override
  public void close() {
    stop("JVM " + spec.jvm() + " has left the job", true);
    // The stop waits for programs and tasks to end, so one that closes its own job must not wait
    // for the stop.
    Scope own = UserThread.currentScope();
    if (own == null || own.driver().root != wiring.driver) {
      closed.join();
    }
  }

  /** Returns the report of a failure, followed by the cause of a dial that is failing, if any. */
  public String withFailedDial(String report) {
    return wiring.networks.withFailedDial(report);
  }

  private void fail(String why, @Nullable Throwable cause) {
    failed = true;
    job.onFailure(cause);
    started.completeExceptionally(cause != null ? cause : new IllegalStateException(why));
    wiring.driver.post(() -> wiring.engine.runs().abort(why));
    stop(why, false);
  }

  private void stop(String why, boolean drain) {
    wiring.members.onStopping();
    Future<?> drained =
        drain
            ? wiring.driver.lockedGet(() -> wiring.engine.runs().drain(why))
            : CompletableFuture.completedFuture(null);
    if (stopping.compareAndSet(false, true)) {
      stopReason = why;
      startStopping(
          () -> {
            try {
              await(drained, stopTimeout);
              if (drain) {
                reportPartDone();
              }
              unwind(why);
              wiring.checkpoints.close();
              stopped = true;
              runCloseActions();
              wiring.members.end();
              RecordCaches.displace();
            } finally {
              closed.complete(null);
            }
          });
    }
  }

  private void startStopping(Runnable steps) {
    try {
      ActorSystems.onOwnThread("muster-stop").execute(steps);
    } catch (OutOfMemoryError e) {
      // No thread could start, so the next caller must try again instead of waiting for this stop.
      stopping.set(false);
      throw e;
    }
  }

  /**
   * Tells the launcher if this JVM has done its part, so that its death from now on does not fail
   * the job.
   */
  private void reportPartDone() {
    wiring.driver.locked(
        () -> {
          if (wiring.engine.runs().hasDoneItsPart()) {
            wiring.onHandled(spec.jvm());
          }
        });
  }

  private void unwind(String why) {

    wiring.driver.locked(() -> wiring.engine.runs().abort(why));
    ActorSystem<NodeActor.Command> running = system;
    if (running != null) {
      running.tell(new NodeActor.Stop());
      await(unwound, stopTimeout.multipliedBy(wiring.layers.size() + 1L));
      List<String> late = unwound.getNow(List.of("node"));
      if (!late.isEmpty()) {
        wiring.warn(
            "JVM %s stopped without waiting any longer for its %s"
                .formatted(spec.jvm(), String.join(" and ", late)));
      }
      await(running.getWhenTerminated().toCompletableFuture(), stopTimeout);
    }
    if (member != null) {
      await(member.close(), stopTimeout);
    }
    wiring.threads.stop(unwound.getNow(List.of()).isEmpty() ? stopTimeout : Duration.ZERO);
  }

  private static void await(Future<?> future, Duration limit) {
    try {
      future.get(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException | TimeoutException expected) {
      // The next step of the stop goes ahead either way.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
