package io.muster.runtime.run;

import io.muster.RevokedException;
import io.muster.runtime.barrier.BarrierOwner;
import io.muster.runtime.codec.ExceptionData;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.communicator.Communicators;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.communicator.RankScope;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.settings.Settings;
import io.muster.runtime.transport.Mailbox;
import io.muster.runtime.transport.MessageCounts;
import io.muster.runtime.transport.Station;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank in one run: how far its program has got, which communicators it has, and how many tasks
 * and callbacks it still has to run. Its {@link Run} starts and ends it. The rank's actor reports
 * the program's start and end, and delivers each death. The communicators reach the rest of the JVM
 * through it, as their {@link RankScope}.
 *
 * <p>Unless noted, call a method under the JVM's lock. It takes the rank's own lock where it needs
 * that.
 */
public final class RankRun implements RankScope {
  enum State {
    /** Its world is not known yet. */
    FORMING,
    RUNNING,
    RETURNED,
    DEAD
  }

  private final Run run;
  private final Engine engine;
  private final LocalRank localRank;
  private final boolean spawned;
  private final Communicators communicators;
  private final Driver driver;
  private final MessageCounts counts;
  private final Mailbox worldMailbox;

  /** Opened on first use, which many calls never come to. */
  private @Nullable Endpoint world;

  private @Nullable List<Member> group;
  private @Nullable String endedWhy;

  /** Whether the program has used a communicator since a {@code Resilient} loop last cleared it. */
  public boolean hasCommunicated;

  private State state = State.FORMING;

  private volatile @Nullable Thread thread;
  private int work;
  private int noticesDue;

  /** How many of its threads are making a local value. A stop's interrupt waits until none is. */
  private int making;

  private boolean interruptDue;

  /**
   * Whether it replaces a rank that is back in the next run, as one that only threw is. Such a
   * replacement ends with this run.
   */
  private boolean standIn;

  @SuppressWarnings("NullAway") // The endpoint only stores this rank, and uses it later.
  RankRun(Run run, LocalRank localRank, boolean spawned) {
    this.run = run;
    this.engine = run.engine();
    this.localRank = localRank;
    this.spawned = spawned;
    this.communicators =
        new Communicators(this, engine.controlCodec(), localRank.scratch, run.deaths());
    this.driver = localRank.driver();
    // The run's counts need the JVM's lock, so a rank with a lock of its own keeps separate ones.
    this.counts = driver.station() == null ? run.counts : new MessageCounts();
    this.worldMailbox = newMailbox();
    if (spawned || !run.isCall()) {
      world = driver.lockedGet(() -> communicators.open(worldMailbox));
    }
  }

  /** Returns the rank whose end of a communicator this is. */
  public static RankRun of(Endpoint endpoint) {
    return (RankRun) endpoint.scope();
  }

  void start(List<Member> group) {
    if (state == State.FORMING) {
      driver.lock();
      try {
        state = State.RUNNING;
        run.onBusy(1);
        if (spawned) {
          run.onGroup(group);
        }
        this.group = group;
        if (world != null) {
          world.formWorld(group);
        }
      } finally {
        driver.unlock();
      }
      engine.host().start(this);
    }
  }

  @Override
  public RankScope offerRank(boolean freshId) {
    LocalRank offered = engine.localRanks().create(freshId);
    // A JVM that has rejoined may have been given that id.
    while (freshId && engine.roster().enrolledIds().contains(offered.id())) {
      offered = engine.localRanks().create(true);
    }
    return run.addRank(offered, true);
  }

  @Override
  public boolean joinIfListed(List<Member> group) {
    for (Member member : group) {
      if (member.incarnation().equals(incarnation())) {
        localRank.id = member.id();
        // The dead rank's JVM may have returned already, and then keeps the id.
        standIn =
            run.hasThrown(member.id())
                || (!run.isOnce() && engine.roster().enrolledIds().contains(member.id()));
        if (!standIn) {
          engine.localRanks().add(localRank);
          engine.publishRanks();
        }
        start(group);
        return true;
      }
    }
    return false;
  }

  @Override
  public void withdrawOffer() {
    die("never started", null);
    engine.host().retire(localRank);
  }

  @Override
  public void onRecovered(List<Incarnation> dead) {
    engine.counters().countRecovery();
    run.onHandled(dead);
  }

  void announce(Death death) {
    if (state != State.DEAD) {
      noticesDue++;
      engine.host().announce(this, death);
    }
  }

  /** The death that was announced has reached this rank. */
  public void learn(Death death) {
    noticesDue--;

    engine.tracer().mark(id(), "a rank in JVM " + death.jvm() + " " + death.how());
    driver.locked(() -> communicators.onDeath(death));
    run.checkQuiet();
  }

  /** Needs no lock: either a stop sees the thread, or the thread sees the stop. */
  public void onStarted(Thread programThread) {
    thread = programThread;
    if (run.isStopped()) {
      // The lock puts this after the stop's own interrupt, which would otherwise hit the program's
      // clean-up.
      engine.driver().locked(programThread::interrupt);
    }
  }

  public void onReturned(Result result) {
    thread = null;
    if (state == State.RUNNING) {
      driver.lock();
      try {
        state = State.RETURNED;
        if (hasWorld()) {
          communicators.all().forEach(Endpoint::onReturn);
        }
      } finally {
        driver.unlock();
      }
      run.onReturned(this, result);
    }
  }

  public void onThrew(ExceptionData data) {
    thread = null;
    if (state == State.RUNNING) {

      die("threw " + data.toString().lines().findFirst().orElse(""), data);
    }
  }

  void die(String how, @Nullable ExceptionData thrown) {
    if (state == State.DEAD) {
      return;
    }
    boolean wasRunning = isRunning();
    end("rank %s %s, and can make no more calls".formatted(id(), how));
    run.onOwnDeath(new Death(incarnation().jvm(), incarnation().slot(), how, thrown));
    run.onBusy(wasRunning ? -1 : 0);
  }

  /** Ends the communicators as well as revoking them, so that no recovery can undo the stop. */
  void stop() {
    RevokedException stopped = new RevokedException("the call was stopped by its caller");
    driver.locked(
        () -> {
          world().revokeForGood(stopped);
          communicators.all().forEach(endpoint -> endpoint.revokeForGood(stopped));
          // Interrupt before a waiter can wake, or the interrupt could hit the program's clean-up.
          interrupt();
        });
  }

  private void interrupt() {
    interruptDue = making > 0;
    Thread program = thread;
    if (!interruptDue && work > 0) {
      engine.host().interrupt(this);
    } else if (!interruptDue && program != null) {
      // This spares the host a search through all its workers.
      program.interrupt();
    }
  }

  /**
   * Runs user code that makes a local value, so never call it under the lock. The value serves
   * later calls too, so a stop of this one interrupts the rank's threads only afterwards.
   */
  private <T> T makeUndisturbed(Supplier<T> create) {
    boolean interrupted =
        driver.lockedGet(
            () -> {
              making++;
              return run.isStopped() && Thread.interrupted();
            });
    try {
      return create.get();
    } finally {
      driver.locked(
          () -> {
            making--;
            if (interruptDue) {
              interrupt();
            }
          });
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** May run {@code create}, so never call it under the lock. */
  public <T> T local(Class<T> key, Supplier<T> create) {
    return localRank.locals.get(key, () -> run.isCall() ? makeUndisturbed(create) : create.get());
  }

  void end(String why) {
    driver.lock();
    try {
      state = State.DEAD;
      endedWhy = endedWhy == null ? why : endedWhy;
      if (hasWorld()) {
        IllegalStateException cause = new IllegalStateException(why);
        communicators.all().forEach(endpoint -> endpoint.end(cause));
      }
    } finally {
      driver.unlock();
    }
    if (standIn) {
      engine.host().retire(localRank);
    }
  }

  /** A rank that is in a call just now is moving, and can do without this tick. */
  void tick() {
    driver.lockedIfFree(() -> communicators.all().forEach(Endpoint::tick));
  }

  void addCountsTo(MessageCounts total) {
    Station station = driver.station();
    if (station != null) {
      driver.locked(
          () -> {
            total.add(counts);
            if (station.isMidMessage()) {
              // A message that has only partly arrived is counted already, but may yet end a wait.
              run.counts.countActivity();
            }
          });
    }
  }

  /** Tells whether it has sent and received nothing, and has no failure to report. */
  boolean isSilent() {
    return read(all -> counts.isZero() && all.looseFailure() == null);
  }

  /** Returns something of this rank's communicators, for a thread with the JVM's lock. */
  <T> T read(Function<Communicators, T> query) {
    return driver.lockedGet(() -> query.apply(communicators));
  }

  @Override
  public void checkAlive() {
    if (localRank.crashed) {
      throw new Crash(id());
    }
  }

  /** Returns how many programs, tasks and callbacks of this rank are queued or running. */
  int busy() {
    return (state == State.RUNNING ? 1 : 0) + work;
  }

  public boolean hasNoticesDue() {
    return noticesDue > 0 && (state == State.RUNNING || state == State.RETURNED);
  }

  @Override
  public void beginWork() {
    work++;
    run.onBusy(1);
  }

  @Override
  public void endWork() {
    work--;
    run.onBusy(-1);
  }

  State state() {
    return state;
  }

  /** Returns the thread that is running its program. */
  public @Nullable Thread thread() {
    return thread;
  }

  int work() {
    return work;
  }

  public boolean isRunning() {
    return state == State.RUNNING;
  }

  @Override
  public boolean hasReturned() {
    return state == State.RETURNED;
  }

  public boolean isSpawned() {
    return spawned;
  }

  @Override
  public Member asMember() {
    return new Member(id(), incarnation(), worldMailbox.id());
  }

  /** Returns this rank's end of the world, as it would be had it been open from the start. */
  public Endpoint world() {
    Endpoint opened = world;
    if (opened == null) {
      opened = communicators.open(worldMailbox);
      world = opened;
      if (group != null) {
        opened.formWorld(group);
      }
      if (endedWhy != null) {
        opened.end(new IllegalStateException(endedWhy));
      } else if (hasReturned()) {
        opened.onReturn();
      }
    }
    return opened;
  }

  /** Tells whether the rank has opened its world. Until then, it has no communicator at all. */
  boolean hasWorld() {
    return world != null;
  }

  boolean opensWorldFor(long endpoint) {
    return !hasWorld() && state != State.DEAD && endpoint == worldMailbox.id();
  }

  public LocalRank localRank() {
    return localRank;
  }

  public int id() {
    return localRank.id();
  }

  @Override
  public Incarnation incarnation() {
    return localRank.incarnation();
  }

  public Run run() {
    return run;
  }

  public Engine engine() {
    return engine;
  }

  @Override
  public Driver driver() {
    return driver;
  }

  @Override
  public Settings settings() {
    return engine.settings();
  }

  @Override
  public ObjectCodec codec() {
    return engine.userCode().codec();
  }

  @Override
  public Pieces encodeValue(@Nullable Object value) {
    return engine.userCode().encode(this, value);
  }

  @Override
  public @Nullable Object decode(Pieces bytes) {
    return engine.userCode().decode(this, bytes);
  }

  @Override
  public Communicators communicators() {
    return communicators;
  }

  @Override
  public Mailbox newMailbox() {
    return new Mailbox(engine.transport(), driver.station(), run.newMailboxId(), counts);
  }

  @Override
  public @Nullable Station stationOf(Incarnation rank) {
    return run.stationOf(rank);
  }

  @Override
  public String hostOf(int jvm) {
    return run.hostOf(jvm);
  }

  @Override
  public Result runTask(Endpoint endpoint, Pieces task, List<Result> captured) {
    return engine.userCode().runTask(endpoint, task, captured);
  }

  @Override
  public BarrierOwner startOwner(BarrierOwner.Spec spec) {
    return engine.host().startOwner(spec);
  }

  @Override
  public void onGroup(List<Member> group) {
    run.onGroup(group);
  }

  @Override
  public void onHandled(List<Incarnation> dead) {
    run.onHandled(dead);
  }

  @Override
  public @Nullable Spawner spawner() {
    return run.isOnce() ? engine.spawner() : null;
  }

  @Override
  public void onLaunch(int change) {
    run.onLaunch(change);
  }

  @Override
  public List<Integer> deadJvms() {
    return engine.roster().deaths().stream().map(Death::jvm).toList();
  }
}
