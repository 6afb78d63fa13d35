package io.muster.test.simulation;

import io.muster.runtime.barrier.BarrierSignal;
import io.muster.runtime.barrier.Owner;
import io.muster.runtime.communicator.Place;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.recovery.MembershipSignal;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.run.Doubt;
import io.muster.runtime.run.Engine;
import io.muster.runtime.run.Host;
import io.muster.runtime.run.Participant;
import io.muster.runtime.run.Resident;
import io.muster.runtime.settings.Settings;
import io.muster.runtime.status.Tracer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A real {@link Engine}, with the agenda in place of its actors and threads. */
final class SimulatedJvm implements Host {
  private static final long TICK_NANOS = Engine.TICK_MILLIS * 1_000_000;

  final int index;
  final Engine engine;
  final SimulatedJob job;

  private final SimulatedDriver driver;
  private final Map<Place, RankMailbox> mailboxes = new HashMap<>();
  private final List<Strand> strands = new ArrayList<>();
  private boolean booted;
  private boolean alive = true;
  private boolean killed;

  /** Like a rank's actor, it keeps order, and stashes news until the rank's first program. */
  private final class RankMailbox {
    private final Agenda.Sequence sequence = job.agenda.new Sequence();
    private final List<Runnable> stash = new ArrayList<>();
    private boolean started;
    private boolean retired;

    void tell(Runnable message, boolean starts) {
      if (retired) {
        return;
      }
      stash.add(message);
      started |= starts;
      if (started) {
        stash.forEach(due -> sequence.after(job.timing.relay(), () -> act(due)));
        stash.clear();
      }
    }
  }

  SimulatedJvm(SimulatedJob job, int index, Settings settings, @Nullable Spawner spawner) {
    this.job = job;
    this.index = index;
    driver = new SimulatedDriver(work -> after(job.timing.pause(), work));
    engine =
        new Engine(
            index,
            settings,
            this,
            driver,
            new EchoTasks(job.referee),
            spawner,
            new Tracer(false, index, job.agenda::now));
  }

  void boot(List<Integer> ranksByJvm) {
    booted = true;
    engine.transport().attach(index, new SimulatedLink(job, this));
    engine.begin(ranksByJvm);
    after(job.random.nextLong(TICK_NANOS), this::tick);
  }

  private void tick() {
    engine.tick();
    after(TICK_NANOS, this::tick);
  }

  /** Does something to the engine, then all that follows at once. A dead JVM does nothing. */
  void act(Runnable action) {
    if (alive) {
      action.run();
    }
    if (alive) {
      driver.drain(engine.transport());
      strands.forEach(Strand::wakeIfDue);
    }
  }

  void after(long delayNanos, Runnable action) {
    job.agenda.after(delayNanos, () -> act(action));
  }

  void halt(boolean orderly) {
    alive = false;
    killed = !orderly;
  }

  boolean wasKilled() {
    return killed;
  }

  boolean isAlive() {
    return alive;
  }

  boolean isBooted() {
    return booted;
  }

  List<Strand> strands() {
    return strands;
  }

  private RankMailbox mailbox(Place place) {
    return mailboxes.computeIfAbsent(place, unused -> new RankMailbox());
  }

  @Override
  public void announce(Participant participant, Death death) {
    mailbox(participant.place()).tell(() -> participant.learn(death), false);
  }

  @Override
  public void start(Participant participant) {
    Strand strand = new Strand(this, participant);
    strands.add(strand);
    job.referee.onStart(strand);
    mailbox(participant.place()).tell(() -> strand.proceed(() -> job.program.accept(strand)), true);
  }

  @Override
  public void retire(Resident resident) {
    mailbox(resident.place()).retired = true;
  }

  @Override
  public Owner startOwner(Owner.Spec spec) {
    Agenda.Sequence sequence = job.agenda.new Sequence();
    return new Owner() {
      @Override
      public void tell(int rank, BarrierSignal.ToOwner message) {
        sequence.after(
            job.timing.pause(),
            () -> act(() -> spec.effects().accept(spec.ledger().on(rank, message))));
      }

      @Override
      public void stop() {}
    };
  }

  @Override
  public void dial(int jvm) {
    job.dial(index, jvm);
  }

  @Override
  public long nanoTime() {
    return job.agenda.now();
  }

  @Override
  public void onSignal(int jvm, MembershipSignal signal) {
    throw new AssertionError("no simulated JVM sends " + signal);
  }

  @Override
  public void onHandled(int jvm) {}

  @Override
  public long threadMark() {
    return 0;
  }

  @Override
  public Doubt doubt(long threadMark) {
    return Doubt.NONE;
  }

  @Override
  public String lineOf(Thread thread) {
    return "";
  }

  @Override
  public String hostOf(int jvm) {
    return "host" + jvm;
  }

  @Override
  public void warn(String message) {
    job.journal.note("warning", message);
  }

  @Override
  public String toString() {
    return "JVM " + index;
  }
}
