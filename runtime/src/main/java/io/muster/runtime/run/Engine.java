package io.muster.runtime.run;

import io.muster.Counters;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.event.Driver;
import io.muster.runtime.recovery.ConsensusSignal;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.recovery.Invitation;
import io.muster.runtime.recovery.MembershipSignal;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.settings.Settings;
import io.muster.runtime.signal.Signal;
import io.muster.runtime.signal.SignalCodec;
import io.muster.runtime.status.Snapshot;
import io.muster.runtime.status.StatusSignal;
import io.muster.runtime.status.Surveys;
import io.muster.runtime.status.Tracer;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Inbox;
import io.muster.runtime.transport.Sink;
import io.muster.runtime.transport.Transport;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of one JVM's protocol state, as one machine: calls, frames, deaths and ticks go in; frames
 * and requests to the {@link Host} come out. It starts no thread and reads no clock of its own, so
 * the simulator drives the very code that ships. Guarded by the {@link Driver}'s lock.
 */
public final class Engine implements Inbox {
  /** How often the host calls {@link #tick}. */
  public static final long TICK_MILLIS = 500;

  private final int jvm;
  private final Settings settings;
  private final Host host;
  private final Driver driver;
  private final UserCode userCode;
  private final @Nullable Spawner spawner;
  private final Tracer tracer;
  private final Transport transport;
  private final SignalCodec signals;
  private final Residents residents;
  private final Runs runs;
  private final Surveys surveys;
  private final Roster roster = new Roster();
  private final ScratchPool scratch = new ScratchPool();
  private final Waits waits;

  private long deaths;
  private long recoveries;

  @SuppressWarnings("NullAway") // The parts only keep this engine until it is whole.
  public Engine(
      int jvm,
      Settings settings,
      Host host,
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
    List<Class<?>> roots = new ArrayList<>(Endpoint.SIGNALS);
    roots.addAll(
        List.of(RunSignal.class, MembershipSignal.class, StatusSignal.class, Invitation.class));
    this.signals = new SignalCodec(roots);
    this.transport = new Transport(jvm, settings.count(Setting.FRAME_BYTES), this, host::dial);
    this.residents = new Residents(jvm);
    this.waits = new Waits(host);
    this.runs = new Runs(this);
    this.surveys = new Surveys(this);
  }

  /** Learns how many ranks each founding JVM has. */
  public void begin(List<Integer> ranksByJvm) {
    roster.found(ranksByJvm);
    roster.admit(jvm);
    residents.found(roster);
    if (jvm >= roster.founders()) {
      runs.expectSpawn();
    }
  }

  public void admit(int joiner) {
    if (roster.admit(joiner)) {
      runs.all().forEach(run -> run.onJoiner(joiner));
    }
  }

  /** Takes what has arrived from a JVM, then treats it as gone for ever. */
  public void strike(Death death, boolean orderly) {
    if (!roster.isGone(death.jvm())) {
      transport.sever(death.jvm());
      roster.strike(death);
      deaths += orderly ? 0 : 1;
      runs.onJvmDeath(death);
    }
  }

  /** Ends a rank of this JVM in every run, present and future. */
  public void crash(Resident resident) {
    if (!resident.crashed) {
      resident.crashed = true;
      deaths++;
      residents.remove(resident);
      for (Run run : runs.all()) {
        List.copyOf(run.participants()).stream()
            .filter(participant -> participant.resident() == resident)
            .forEach(participant -> participant.die("crashed", null));
        run.checkQuiet();
      }
      host.retire(resident);
    }
  }

  public void tick() {
    runs.tick();
  }

  /** Takes what is for the JVM itself, and counts what comes too late for its communicator. */
  @Override
  public Sink open(int from, Header header, boolean whole) {
    if (header.endpoint == 0 && header.kind.isSignal()) {
      return signals.sinkOf(header, signal -> onSignal(from, signal));
    }
    Run run = runs.withEndpoint(header.endpoint);
    if (run != null) {
      run.counts.countReceived(from, header);
    }
    return Sink.DISCARD;
  }

  private void onSignal(int from, Signal signal) {
    if (signal instanceof RunSignal ofRun) {
      runs.onSignal(from, ofRun);
    } else if (signal instanceof ConsensusSignal opening) {
      runs.onSignal(from, opening);
    } else if (signal instanceof StatusSignal status) {
      surveys.onSignal(from, status);
    } else if (signal instanceof MembershipSignal membership) {
      host.onSignal(from, membership);
    }
  }

  /** Sends a signal to a JVM itself, not to one of its ranks. */
  public void signal(int to, Signal signal) {
    transport.send(to, signals.parcelOf(signal));
  }

  public SignalCodec signals() {
    return signals;
  }

  public byte[] encode(Object signal) {
    return signals.encode(signal);
  }

  <T> T decode(byte[] bytes, Class<T> type) {
    return signals.decode(bytes, type);
  }

  public Counters counters() {
    long receives = 0;
    long unreceived = 0;
    long tasks = 0;
    for (Run run : runs.all()) {
      for (Participant participant : run.participants()) {
        tasks += participant.work();
        for (Endpoint endpoint : participant.endpoints()) {
          receives += endpoint.messaging.pendingReceives();
          unreceived += endpoint.messaging.unreceived();
        }
      }
    }
    return new Snapshot(
        transport.sent().messages(),
        transport.received().messages(),
        transport.sent().bytes(),
        transport.received().bytes(),
        transport.backlog(),
        receives,
        unreceived,
        tasks,
        deaths,
        recoveries);
  }

  void countRecovery() {
    recoveries++;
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

  public Host host() {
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

  public Residents residents() {
    return residents;
  }

  public Runs runs() {
    return runs;
  }

  public Surveys surveys() {
    return surveys;
  }

  public ScratchPool scratch() {
    return scratch;
  }
}
