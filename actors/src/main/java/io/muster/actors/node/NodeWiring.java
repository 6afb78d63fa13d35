package io.muster.actors.node;

import io.muster.Job.Member;
import io.muster.actors.barrier.BarrierOwners;
import io.muster.actors.checkpoint.ProcessCheckpoints;
import io.muster.actors.link.Networks;
import io.muster.actors.link.TransportActor;
import io.muster.actors.membership.ClusterMember;
import io.muster.actors.membership.MembershipActor;
import io.muster.actors.progress.Cores;
import io.muster.actors.progress.ProgressEngine;
import io.muster.actors.rank.Programs;
import io.muster.actors.rank.RankActor;
import io.muster.actors.rank.Ranks;
import io.muster.actors.rank.StartedRanks;
import io.muster.actors.spec.Contact;
import io.muster.actors.spec.LauncherPort;
import io.muster.actors.spec.Layer;
import io.muster.actors.spec.NodeSpec;
import io.muster.actors.system.ActorSystems;
import io.muster.actors.threads.UserThreads;
import io.muster.actors.threads.WorkerPool;
import io.muster.actors.worker.Workers;
import io.muster.runtime.barrier.BarrierOwner;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.facade.UserCodeRunner;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.membership.MembershipMessage;
import io.muster.runtime.membership.Roster;
import io.muster.runtime.membership.RosterEntry;
import io.muster.runtime.run.Engine;
import io.muster.runtime.run.EngineHost;
import io.muster.runtime.run.LocalRank;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.Whereabouts;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.status.Tracer;
import io.muster.runtime.termination.OtherThreads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds one JVM's {@link Engine}, threads and layers, and connects them. The engine has no actors
 * or threads, so it asks its {@link EngineHost} to start a rank, dial a peer or announce a death.
 * This class is that host, and turns each request into a message to the right layer.
 */
final class NodeWiring implements EngineHost {
  final ProgressEngine driver;
  final Engine engine;
  final UserThreads threads;
  final Networks networks;
  final Executor callbacks;
  final MemberFeed members;
  final ProcessCheckpoints checkpoints;
  final Layer<TransportActor.Command> transport;

  final Layer<MembershipActor.Command> membership;

  /** Completes when this JVM is up in the cluster, if it is a member itself. */
  final CompletableFuture<Void> up = new CompletableFuture<>();

  /** In the order in which they start. They stop in the reverse. */
  final List<Layer<?>> layers;

  private final NodeSpec spec;
  private final @Nullable Harness harness;
  private final WorkerPool pool;
  private final BarrierOwners barriers;
  private final Layer<Ranks.Command> ranks;
  private final StartedRanks startedRanks = new StartedRanks();
  private final Map<Integer, Contact> contacts = new ConcurrentHashMap<>();

  /** {@code fail} ends this JVM's part in the job, and may be called with or without the lock. */
  @SuppressWarnings("NullAway") // The parts only keep this wiring until it is whole.
  NodeWiring(
      NodeSpec spec,
      @Nullable ClusterMember member,
      @Nullable Harness harness,
      BiConsumer<String, @Nullable Throwable> fail,
      Runnable close) {
    this.spec = spec;
    this.harness = harness;
    pool = new WorkerPool(spec.settings(), spec.ranks());
    UserCodeRunner userCode = new UserCodeRunner(spec.codec(), this::crash);
    Tracer tracer = new Tracer(spec.tracing(), spec.jvm(), System::nanoTime);
    threads = new UserThreads(spec.classLoader());
    callbacks = UserThreads.forCallbacks(spec.classLoader());
    checkpoints = new ProcessCheckpoints(spec, threads, close);
    LauncherPort launcher = spec.launcherPort();
    driver =
        new ProgressEngine(
            pool,
            cause -> {
              // The launcher is told first, since the cause may be a full heap, and all that
              // follows allocates.
              if (launcher != null) {
                launcher.failed(cause);
              }
              fail.accept("the runtime of JVM " + spec.jvm() + " failed: " + cause, cause);
            });
    threads.onFailure((thread, cause) -> driver.failNow(cause));
    engine =
        new Engine(
            spec.jvm(),
            spec.settings(),
            this,
            driver,
            userCode,
            spec.peering() == null ? null : spec.launcherPort(),
            tracer);
    driver.drive(engine);
    engine.localRanks().provide(spec.provided());
    members = new MemberFeed(callbacks, this::warn);
    engine.roster().observe(this::refreshMembers);
    networks = new Networks(spec, driver);
    transport =
        TransportActor.layer(
            driver,
            harness == null
                ? networks
                : (context, listener) -> harness.openNetwork(driver, listener),
            this::onLinkDown);
    barriers = new BarrierOwners(driver, threads, driver::fail);
    ranks =
        Ranks.layer(
            new Programs(driver, userCode, spec.launcherPort()),
            threads.forPrograms(spec.ranks()),
            startedRanks);
    membership = MembershipActor.layer(spec, driver, member, new MembershipHost(fail));
    layers =
        List.of(
            transport,
            membership,
            barriers.layer(),
            Workers.layer(driver, pool, this::warn),
            ranks);
  }

  private final class MembershipHost implements MembershipActor.Host {
    private final BiConsumer<String, @Nullable Throwable> fail;

    MembershipHost(BiConsumer<String, @Nullable Throwable> fail) {
      this.fail = fail;
    }

    @Override
    public void tell(TransportActor.Command command) {
      transport.tell(command);
    }

    @Override
    public String addressOf(int jvm) {
      return NodeWiring.this.addressOf(jvm);
    }

    @Override
    public void onUp() {
      up.complete(null);
    }

    @Override
    public void fail(String why) {
      fail.accept(networks.withFailedDial(why), null);
    }
  }

  /** Call it under the lock. */
  void refreshMembers() {
    Roster roster = engine.roster();
    List<Member> serving = new ArrayList<>();
    roster
        .serving()
        .forEach(
            (jvm, ids) ->
                serving.add(
                    new Member(addressOf(jvm), ids, jvm == engine.jvm(), roster.isReachable(jvm))));
    serving.sort(
        Comparator.comparingInt(
            member -> member.ranks().isEmpty() ? Integer.MAX_VALUE : member.ranks().get(0)));
    members.update(serving);
  }

  /** Call it under the lock. */
  void admit(Contact contact) {
    contacts.put(contact.jvm(), contact);
    transport.tell(new TransportActor.Admit(contact));
  }

  /**
   * Tells the transport directly too. During a stop it may still be waiting for that JVM, after the
   * membership layer has stopped.
   */
  void onDeath(int jvm, String how) {
    transport.tell(new TransportActor.Departed(jvm));
    membership.tell(new MembershipActor.Dead(jvm, how));
  }

  void onLeft(int jvm) {
    transport.tell(new TransportActor.Departed(jvm));
    membership.tell(new MembershipActor.Left(jvm));
  }

  private void crash(RankRun rankRun) {
    LauncherPort launcherPort = spec.launcherPort();
    if (launcherPort != null && spec.peering() != null && isAlone(rankRun.localRank())) {
      launcherPort.halt();
    }
    if (launcherPort != null && !rankRun.localRank().hasCrashed()) {
      launcherPort.crashed(rankRun.id());
    }
    driver.locked(() -> engine.crash(rankRun.localRank()));
  }

  private boolean isAlone(LocalRank localRank) {
    driver.lock();
    try {
      return spec.ranks() <= 1 && engine.localRanks().live().equals(List.of(localRank));
    } finally {
      driver.unlock();
    }
  }

  private void toRank(Incarnation incarnation, RankActor.Command command) {
    ranks.tell(new Ranks.ToRank(incarnation, command));
  }

  @Override
  public void announce(RankRun rankRun, Death death) {
    if (harness != null) {
      harness.onNotice(rankRun, death);
    }
    toRank(rankRun.incarnation(), new RankActor.Notice(rankRun, death));
  }

  @Override
  public void start(RankRun rankRun) {
    Runnable starter = startedRanks.starterOf(rankRun);
    if (starter != null) {
      driver.afterUnlock(starter);
    } else {
      toRank(rankRun.incarnation(), new RankActor.Start(rankRun));
    }
  }

  @Override
  public void retire(LocalRank localRank) {
    toRank(localRank.incarnation(), new RankActor.Drain());
  }

  @Override
  public void onEnrolled(RosterEntry entry) {
    Roster roster = engine.roster();
    Set<Integer> named = new HashSet<>(roster.live());
    Stream.concat(roster.deaths().stream(), roster.lostRanks().values().stream())
        .forEach(death -> named.add(death.jvm()));
    contacts.keySet().retainAll(named);
    Contact contact = Contact.of(entry);
    admit(contact);
    membership.tell(new MembershipActor.Admit(contact));
    adaptWaiting(
        roster.entries().values().stream().map(Contact::of).toList(),
        Objects.requireNonNull(contacts.get(spec.jvm())));
  }

  /** Tells waiting threads how many ranks share this machine's cores. */
  void adaptWaiting(List<Contact> all, Contact self) {
    List<Contact> here =
        all.stream().filter(other -> other.machine().equals(self.machine())).toList();
    driver
        .idleStrategy()
        .adapt(
            here.stream().mapToInt(Contact::ranks).sum(),
            Cores.sharedBy(here.stream().map(Contact::cores).toList()));
  }

  @Override
  public void interrupt(RankRun rankRun) {
    Thread program = rankRun.thread();
    if (program != null) {
      program.interrupt();
    }
    pool.interrupt(rankRun);
  }

  @Override
  public BarrierOwner startOwner(BarrierOwner.Spec owner) {
    return barriers.start(owner);
  }

  @Override
  public void dial(int jvm) {
    transport.tell(new TransportActor.Open(jvm));
  }

  @Override
  public void onMessage(int jvm, MembershipMessage message) {
    if (message instanceof MembershipMessage.Goodbye) {
      onLeft(jvm);
    } else if (message instanceof MembershipMessage.Proof proof) {
      onDeath(proof.jvm(), proof.how());
    } else {
      membership.tell(new MembershipActor.Heard(jvm, message));
    }
  }

  private void onLinkDown(int jvm, boolean overdue) {
    membership.tell(new MembershipActor.LinkDown(jvm, overdue));
  }

  @Override
  public void onHandled(int jvm) {
    LauncherPort launcherPort = spec.launcherPort();
    if (launcherPort != null) {
      launcherPort.handled(jvm);
    }
  }

  @Override
  public void warn(String message) {
    LauncherPort launcherPort = spec.launcherPort();
    if (launcherPort != null) {
      launcherPort.warn(message);
    } else {
      // A logging back end is the host's code, so it stays away from the lock.
      threads.execute(() -> Warnings.log(message));
    }
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public long threadMark() {
    return ThreadScan.mark();
  }

  @Override
  public OtherThreads otherThreads(long threadMark) {
    return spec.settings().text(Setting.DEADLOCK).equals("strict")
        ? ThreadScan.threadsOf(driver)
        : ThreadScan.otherThreads(threadMark);
  }

  @Override
  public Whereabouts whereIs(Thread thread) {
    return UserFrames.whereIs(thread);
  }

  @Override
  public Object expose(RankRun rankRun, Object handle) {
    return harness == null ? handle : harness.expose(rankRun, handle);
  }

  @Override
  public String hostOf(int jvm) {
    Contact contact = contacts.get(jvm);
    return contact == null ? "a host not yet known" : contact.host();
  }

  private String addressOf(int jvm) {
    RosterEntry entry = engine.roster().entries().get(jvm);
    if (entry != null && engine.roster().founders() == 0) {
      return entry.name();
    }
    Contact contact = contacts.get(jvm);
    return contact == null || contact.linkPort() == 0
        ? hostOf(jvm)
        : ActorSystems.bracketed(contact.address()) + ":" + contact.linkPort();
  }

  @Override
  public CheckpointHost checkpoints() {
    return checkpoints;
  }
}
