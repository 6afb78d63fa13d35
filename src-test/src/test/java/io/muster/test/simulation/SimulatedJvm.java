package io.muster.test.simulation;

import io.muster.runtime.barrier.BarrierMessage;
import io.muster.runtime.barrier.BarrierOwner;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.event.Driver;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.membership.MembershipMessage;
import io.muster.runtime.membership.RosterEntry;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.run.Engine;
import io.muster.runtime.run.EngineHost;
import io.muster.runtime.run.LocalRank;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.Whereabouts;
import io.muster.runtime.settings.Settings;
import io.muster.runtime.status.Tracer;
import io.muster.runtime.termination.OtherThreads;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A real {@link Engine}, with the agenda in place of its actors and threads. */
final class SimulatedJvm implements EngineHost {
  private static final long TICK_NANOS = Engine.TICK_MILLIS * 1_000_000;

  final int index;
  final Engine engine;
  final SimulatedJob job;

  private final SimulatedDriver driver;
  private final Map<Incarnation, RankMailbox> mailboxes = new HashMap<>();
  private final List<SimulatedThread> strands = new ArrayList<>();
  private final List<SimulatedRankDriver> rankDrivers = new ArrayList<>();
  private boolean booted;
  private boolean alive = true;

  /** Like a rank's actor, it keeps order, and stashes news until the rank's first program. */
  private final class RankMailbox {
    private final EventQueue.Sequence sequence = job.eventQueue.new Sequence();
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
    driver =
        new SimulatedDriver(work -> after(job.timing.pause(), work)) {
          @Override
          public Driver forRank() {
            return job.hasRankLocks ? newRankDriver() : this;
          }
        };
    engine =
        new Engine(
            index,
            settings,
            this,
            driver,
            new EchoTasks(job.checker),
            spawner,
            new Tracer(false, index, job.eventQueue::now));
  }

  private Driver newRankDriver() {
    SimulatedRankDriver own = new SimulatedRankDriver(driver, engine.transport());
    rankDrivers.add(own);
    return own;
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
      strands.forEach(SimulatedThread::wakeIfDue);
      for (SimulatedRankDriver rank : rankDrivers) {
        if (rank.needsDelivery()) {
          after(job.timing.flight(index, index), rank::deliverOne);
        }
      }
    }
  }

  void after(long delayNanos, Runnable action) {
    job.eventQueue.after(delayNanos, () -> act(action));
  }

  void halt() {
    alive = false;
  }

  boolean isAlive() {
    return alive;
  }

  boolean isBooted() {
    return booted;
  }

  List<SimulatedThread> strands() {
    return strands;
  }

  private RankMailbox mailbox(Incarnation place) {
    return mailboxes.computeIfAbsent(place, unused -> new RankMailbox());
  }

  @Override
  public void announce(RankRun rankRun, Death death) {
    mailbox(rankRun.incarnation()).tell(() -> rankRun.learn(death), false);
  }

  @Override
  public void start(RankRun rankRun) {
    SimulatedThread strand = new SimulatedThread(this, rankRun);
    strands.add(strand);
    job.checker.onStart(strand);
    mailbox(rankRun.incarnation())
        .tell(() -> strand.proceed(() -> job.program.accept(strand)), true);
  }

  @Override
  public void retire(LocalRank localRank) {
    mailbox(localRank.incarnation()).retired = true;
  }

  @Override
  public void interrupt(RankRun rankRun) {}

  @Override
  public void onEnrolled(RosterEntry entry) {}

  @Override
  public BarrierOwner startOwner(BarrierOwner.Spec spec) {
    EventQueue.Sequence sequence = job.eventQueue.new Sequence();
    return new BarrierOwner() {
      @Override
      public void tell(int rank, BarrierMessage.ToOwner message) {
        sequence.after(
            job.timing.pause(),
            () -> act(() -> spec.effects().accept(spec.barrierState().on(rank, message))));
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
    return job.eventQueue.now();
  }

  @Override
  public void onMessage(int jvm, MembershipMessage message) {
    throw new AssertionError("no simulated JVM sends " + message);
  }

  @Override
  public void onHandled(int jvm) {}

  @Override
  public long threadMark() {
    return 0;
  }

  @Override
  public OtherThreads otherThreads(long threadMark) {
    return OtherThreads.NONE;
  }

  @Override
  public Whereabouts whereIs(Thread thread) {
    return Whereabouts.UNKNOWN;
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

  @Override
  public CheckpointHost checkpoints() {
    throw new AssertionError("no Resilient loop runs here");
  }
}
