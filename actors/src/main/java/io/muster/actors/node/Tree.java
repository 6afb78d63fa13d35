package io.muster.actors.node;

import io.muster.actors.barrier.BarrierOwners;
import io.muster.actors.cluster.ClusterMember;
import io.muster.actors.driver.LinkDriver;
import io.muster.actors.link.Network;
import io.muster.actors.link.TransportActor;
import io.muster.actors.membership.Contact;
import io.muster.actors.membership.Membership;
import io.muster.actors.rank.Programs;
import io.muster.actors.rank.RankActor;
import io.muster.actors.rank.Ranks;
import io.muster.actors.worker.UserThreads;
import io.muster.actors.worker.WorkerPool;
import io.muster.actors.worker.Workers;
import io.muster.runtime.barrier.Owner;
import io.muster.runtime.communicator.Place;
import io.muster.runtime.facade.Bridge;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.recovery.MembershipSignal;
import io.muster.runtime.run.Doubt;
import io.muster.runtime.run.Engine;
import io.muster.runtime.run.Host;
import io.muster.runtime.run.Participant;
import io.muster.runtime.run.Resident;
import io.muster.runtime.status.Tracer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Wires one JVM's layers to its {@link Engine}, and passes what the engine asks on to them. */
final class Tree implements Host, Network.Listener {
  final LinkDriver driver;
  final Engine engine;
  final UserThreads threads;
  final TransportActor transport;

  final Layer<Membership.Command> membership;

  /** In the order in which they start. They stop in the reverse. */
  final List<Layer<?>> layers;

  private final NodeSpec spec;
  private final BarrierOwners barriers;
  private final Layer<Ranks.Command> ranks;
  private final Map<Integer, String> hosts = new ConcurrentHashMap<>();

  /** {@code fail} ends this JVM's part in the job, and may be called with or without the lock. */
  @SuppressWarnings("NullAway") // The parts only keep this tree until it is whole.
  Tree(
      NodeSpec spec, @Nullable ClusterMember member, BiConsumer<String, @Nullable Throwable> fail) {
    this.spec = spec;
    WorkerPool pool = new WorkerPool(spec.settings(), spec.ranks());
    Bridge bridge = new Bridge(spec.codec(), this::crash);
    Tracer tracer = new Tracer(spec.tracing(), spec.jvm(), System::nanoTime);
    threads = new UserThreads(spec.classLoader());
    driver =
        new LinkDriver(
            pool,
            cause -> fail.accept("the runtime of JVM " + spec.jvm() + " failed: " + cause, cause));
    engine =
        new Engine(
            spec.jvm(),
            spec.settings(),
            this,
            driver,
            bridge,
            spec.peering() == null ? null : spec.overseer(),
            tracer);
    driver.drive(engine);
    transport = new TransportActor(spec, driver, this);
    barriers = new BarrierOwners(driver, threads, driver::fail);
    ranks = Ranks.layer(new Programs(driver, bridge, spec.overseer()), threads);
    membership = Membership.layer(spec, driver, transport, member, why -> fail.accept(why, null));
    layers =
        List.of(
            transport.layer(), membership, barriers.layer(), Workers.layer(driver, pool), ranks);
  }

  /** Call it under the lock. */
  void admit(Contact contact) {
    hosts.put(contact.jvm(), contact.host());
    Network network = transport.network();
    if (network != null && contact.jvm() != spec.jvm() && !engine.roster().isGone(contact.jvm())) {
      network.admit(contact);
    }
  }

  /** The transport may still be waiting for that JVM after membership has stopped. */
  void onDeath(int jvm, String how) {
    transport.onDeparted(jvm);
    membership.tell(new Membership.Dead(jvm, how));
  }

  void onLeft(int jvm) {
    transport.onDeparted(jvm);
    membership.tell(new Membership.Left(jvm));
  }

  private void crash(Participant participant) {
    Overseer overseer = spec.overseer();
    if (overseer != null && spec.peering() != null && isAlone(participant.resident())) {
      overseer.halt();
    }
    if (overseer != null && !participant.resident().hasCrashed()) {
      overseer.crashed(participant.id());
    }
    driver.locked(() -> engine.crash(participant.resident()));
  }

  private boolean isAlone(Resident resident) {
    driver.lock();
    try {
      return spec.ranks() <= 1 && engine.residents().live().equals(List.of(resident));
    } finally {
      driver.unlock();
    }
  }

  private void toRank(Place place, RankActor.Command command) {
    ranks.tell(new Ranks.ToRank(place, command));
  }

  @Override
  public void announce(Participant participant, Death death) {
    toRank(participant.place(), new RankActor.Notice(participant, death));
  }

  @Override
  public void start(Participant participant) {
    toRank(participant.place(), new RankActor.Start(participant));
  }

  @Override
  public void retire(Resident resident) {
    toRank(resident.place(), new RankActor.Drain());
  }

  @Override
  public Owner startOwner(Owner.Spec owner) {
    return barriers.start(owner);
  }

  @Override
  public void dial(int jvm) {
    Network network = transport.network();
    if (network != null && jvm != spec.jvm()) {
      network.dial(jvm);
    }
  }

  @Override
  public void onSignal(int jvm, MembershipSignal signal) {
    if (signal instanceof MembershipSignal.Goodbye) {
      onLeft(jvm);
    } else if (signal instanceof MembershipSignal.Proof proof) {
      onDeath(proof.jvm(), proof.how());
    } else {
      membership.tell(new Membership.Heard(jvm, signal));
    }
  }

  @Override
  public void onLinkDown(int jvm, boolean overdue) {
    membership.tell(new Membership.LinkDown(jvm, overdue));
  }

  @Override
  public void onHandled(int jvm) {
    Overseer overseer = spec.overseer();
    if (overseer != null) {
      overseer.handled(jvm);
    }
  }

  @Override
  public void warn(String message) {
    Overseer overseer = spec.overseer();
    if (overseer != null) {
      overseer.warn(message);
    } else {
      // A logging back end is the host's code, so it stays away from the lock.
      threads.execute(() -> LoggerFactory.getLogger("io.muster").warn(message));
    }
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public long threadMark() {
    return Bystanders.mark();
  }

  @Override
  public Doubt doubt(long threadMark) {
    return Bystanders.doubt(threadMark);
  }

  @Override
  public String lineOf(Thread thread) {
    return Bystanders.lineOf(thread);
  }

  @Override
  public String hostOf(int jvm) {
    return hosts.getOrDefault(jvm, "a host not yet known");
  }
}
