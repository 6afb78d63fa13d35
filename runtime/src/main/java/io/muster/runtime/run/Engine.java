package io.muster.runtime.run;

import io.muster.runtime.communicator.Protocols;
import io.muster.runtime.control.ControlCodec;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.event.Driver;
import io.muster.runtime.group.Death;
import io.muster.runtime.membership.Admissions;
import io.muster.runtime.membership.MembershipMessage;
import io.muster.runtime.membership.Roster;
import io.muster.runtime.membership.RosterEntry;
import io.muster.runtime.membership.RosterMessage;
import io.muster.runtime.membership.RosterView;
import io.muster.runtime.recovery.PendingGroup;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import io.muster.runtime.status.StatusMessage;
import io.muster.runtime.status.Tracer;
import io.muster.runtime.transport.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All of one JVM's protocol state, as one state machine. Its inputs are the program's calls, frames
 * from the links, deaths and ticks. Its outputs are frames, and requests to the {@link EngineHost}.
 *
 * <p>The {@link Transport} moves messages, the {@link Roster} says which JVMs are in the job,
 * {@link Admissions} lets new ones in, and {@link Runs} holds the runs and calls. The engine starts
 * no thread and reads no clock of its own, so the simulator drives the very code that ships.
 * Guarded by the {@link Driver}'s lock.
 */
public final class Engine {
  /** How often the host calls {@link #tick}. */
  public static final long TICK_MILLIS = 500;

  private final int jvm;
  private final Settings settings;
  private final EngineHost host;
  private final Driver driver;
  private final UserCode userCode;
  private final @Nullable Spawner spawner;
  private final Tracer tracer;
  private final Transport transport;
  private final ControlCodec controlCodec;
  private final LocalRanks localRanks;
  private final Runs runs;
  private final StatusQueries statusQueries;
  private final Admissions admissions;
  private final Roster roster = new Roster();
  private final Waits waits;

  private final JvmCounters counters;

  @SuppressWarnings("NullAway") // The parts only store this engine, and use it later.
  public Engine(
      int jvm,
      Settings settings,
      EngineHost host,
      Driver driver,
      UserCode userCode,
      @Nullable Spawner spawner,
      Tracer tracer) {
    this.jvm = jvm;
    this.settings = settings;
    this.host = host;
    this.driver = driver;
    this.userCode = userCode;
    this.spawner = spawner;
    this.tracer = tracer;
    List<Class<?>> roots = new ArrayList<>(Protocols.CONTROL_MESSAGES);
    roots.addAll(
        List.of(
            RunMessage.class,
            MembershipMessage.class,
            StatusMessage.class,
            RosterMessage.class,
            RunAgreementMessage.class,
            PendingGroup.class));
    this.controlCodec = new ControlCodec(roots);
    this.transport =
        new Transport(jvm, settings.count(Setting.FRAME_BYTES), new JvmInbox(this), host::dial);
    this.localRanks = new LocalRanks(jvm, driver);
    this.waits = new Waits(host);
    this.runs = new Runs(this);
    this.counters = new JvmCounters(transport, runs);
    this.statusQueries = new StatusQueries(this);
    this.admissions = new Admissions(jvm, roster, new AdmissionHost());
  }

  /** Learns how many ranks each founding JVM has. */
  public void begin(List<Integer> ranksByJvm) {
    roster.found(ranksByJvm);
    roster.admit(jvm);
    localRanks.found(roster);
    if (jvm >= roster.founders()) {
      runs.expectSpawn();
    }
  }

  /**
   * Begins as the founder of an elastic job, or a newcomer. It has yet to {@link
   * Admissions#arrive}.
   */
  public void join(RosterView view) {
    roster.resume(view);
    RosterEntry own = Objects.requireNonNull(roster.entries().get(jvm));
    localRanks.join(own.ranks());
    runs.skipTo(own.firstRun());
  }

  private final class AdmissionHost implements Admissions.Host {
    @Override
    public void send(int to, ControlMessage message) {
      sendControl(to, message);
    }

    @Override
    public void onEnrolled(RosterEntry entry) {
      host.onEnrolled(entry);
    }

    @Override
    public List<Integer> liveRanks() {
      return localRanks.ids();
    }

    @Override
    public long nextRun() {
      return runs.nextCollective();
    }
  }

  public Admissions admissions() {
    return admissions;
  }

  /** The launcher has started another JVM, for a spawned rank. */
  public void admit(int joiner) {
    if (roster.admit(joiner)) {
      runs.all().forEach(run -> run.onJoiner(joiner));
    }
  }

  /** Takes what has arrived from a JVM, then treats it as gone for ever. */
  public void markFailed(Death death, boolean orderly) {
    if (!roster.isGone(death.jvm())) {
      transport.closeLink(death.jvm());
      roster.markFailed(death);
      if (orderly) {
        runs.all().forEach(run -> Departure.onLeft(run, death.jvm()));
      } else {
        counters.countDeath();
      }
      runs.onJvmDeath(death);
      admissions.onDeath();
    }
  }

  /** Ends a rank of this JVM in every run, present and future. */
  public void crash(LocalRank localRank) {
    if (!localRank.crashed) {
      localRank.crashed = true;
      counters.countDeath();
      localRanks.remove(localRank);
      publishRanks();
      runs.all().forEach(run -> run.onCrash(localRank));
      host.retire(localRank);
    }
  }

  /** Tells the JVMs of a job that outlives its runs which ranks live here. */
  void publishRanks() {
    if (!runs.wasOnce() && roster.serving().containsKey(jvm)) {
      List<Integer> ids = localRanks.ids();
      roster.serve(jvm, ids);
      roster.live().stream()
          .filter(peer -> peer != jvm)
          .forEach(peer -> sendControl(peer, new RosterMessage.LiveRanks(ids)));
    }
  }

  public void tick() {
    runs.tick();
    admissions.tick();
  }

  /** Sends a control message to a JVM itself, not to one of its ranks. */
  public void sendControl(int to, ControlMessage message) {
    transport.send(to, controlCodec.toOutbound(message));
  }

  public ControlCodec controlCodec() {
    return controlCodec;
  }

  public JvmCounters counters() {
    return counters;
  }

  public Waits waits() {
    return waits;
  }

  @Nullable Spawner spawner() {
    return spawner;
  }

  public int jvm() {
    return jvm;
  }

  public Settings settings() {
    return settings;
  }

  public EngineHost host() {
    return host;
  }

  public Driver driver() {
    return driver;
  }

  public UserCode userCode() {
    return userCode;
  }

  public Tracer tracer() {
    return tracer;
  }

  public Transport transport() {
    return transport;
  }

  public Roster roster() {
    return roster;
  }

  public LocalRanks localRanks() {
    return localRanks;
  }

  public Runs runs() {
    return runs;
  }

  public StatusQueries statusQueries() {
    return statusQueries;
  }
}
