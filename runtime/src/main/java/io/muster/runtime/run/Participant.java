package io.muster.runtime.run;

import io.muster.MismatchException;
import io.muster.runtime.codec.Fault;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.communicator.Member;
import io.muster.runtime.communicator.Place;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.Scope;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One rank in one run: its program's state, its communicators, and the deaths it has heard of. */
public final class Participant implements Scope {
  enum State {
    /** Its world is not known yet. */
    FORMING,
    RUNNING,
    RETURNED,
    DEAD
  }

  private final Run run;
  private final Engine engine;
  private final Resident resident;
  private final boolean spawned;
  private final Endpoint world;
  private final Set<Endpoint> endpoints = new LinkedHashSet<>();
  private final Map<Member, Endpoint> byName = new HashMap<>();
  private final List<Death> known;
  private State state = State.FORMING;
  private @Nullable MismatchException unreported;
  private @Nullable Thread thread;
  private int work;
  private int newsDue;

  /** Whether it stands in for a rank that only threw, and so must not outlive the run. */
  private boolean understudy;

  @SuppressWarnings("NullAway") // The endpoint only keeps this participant until it is whole.
  Participant(Run run, Resident resident, boolean spawned) {
    this.run = run;
    this.engine = run.engine();
    this.resident = resident;
    this.spawned = spawned;
    this.known = new ArrayList<>(run.deaths());
    this.world = newEndpoint();
  }

  public Endpoint newEndpoint() {
    Endpoint endpoint = new Endpoint(this, run.newMailbox());
    endpoints.add(endpoint);
    return endpoint;
  }

  public void onFormed(Endpoint endpoint) {
    byName.put(endpoint.name(), endpoint);
    if (endpoint != world || spawned) {
      run.onGroup(endpoint.group());
    }
  }

  public void forget(Endpoint endpoint) {
    endpoints.remove(endpoint);

    if (endpoint.size() > 0) {
      byName.remove(endpoint.name());
    }
  }

  /** Returns this rank's end of a communicator, unless it is no member or that has ended. */
  public @Nullable Endpoint endpoint(Member name) {
    return byName.get(name);
  }

  void start(List<Member> group) {
    if (state == State.FORMING) {
      state = State.RUNNING;
      run.onBusy(1);
      world.form(group);
      engine.host().start(this);
    }
  }

  /** Prepares a rank in this JVM for a spawn or a repair, which may yet pass it over. */
  public Participant sponsor(boolean freshId) {
    return run.enrol(engine.residents().create(freshId), true);
  }

  /** Starts a sponsored rank if the group has it, and tells whether it does. */
  public boolean admit(Participant newcomer, List<Member> group) {
    for (Member member : group) {
      if (member.place().equals(newcomer.place())) {
        newcomer.resident.id = member.id();
        newcomer.understudy = run.hasThrown(member.id());
        if (!newcomer.understudy) {
          engine.residents().add(newcomer.resident);
        }
        newcomer.start(group);
        return true;
      }
    }
    return false;
  }

  /** Others may have admitted it before its sponsor died, so it must be declared dead. */
  public void withdrawOffer() {
    die("never started", null);
    engine.host().retire(resident);
  }

  public void onRecovered(List<Place> dead) {
    engine.countRecovery();
    run.onHandled(dead);
  }

  void announce(Death death) {
    if (state != State.DEAD) {
      newsDue++;
      engine.host().announce(this, death);
    }
  }

  /** The news that was announced has reached this rank. */
  public void learn(Death death) {
    newsDue--;
    known.add(death);
    engine.tracer().mark(id(), "a rank in JVM " + death.jvm() + " " + death.how());
    for (Endpoint endpoint : endpoints()) {
      endpoint.onDeath(death);
    }
    run.checkQuiet();
  }

  public List<Death> knownDeaths() {
    return known;
  }

  public @Nullable Death deathOf(Place place) {
    for (Death death : known) {
      if (death.covers(place)) {
        return death;
      }
    }
    return null;
  }

  public String describeDeath(int rank, Member member) {
    Death death = deathOf(member.place());
    String how = death == null ? "is dead" : death.how();

    return "rank " + rank + " on " + engine.host().hostOf(member.jvm()) + " " + how;
  }

  public void onStarted(Thread programThread) {
    thread = programThread;
  }

  public void onReturned(Result result) {
    thread = null;
    if (state == State.RUNNING) {
      state = State.RETURNED;
      endpoints().forEach(Endpoint::onReturn);
      run.onReturned(this, result);
      run.onBusy(-1);
    }
  }

  public void onThrew(Throwable thrown, Fault fault) {
    thread = null;
    if (state == State.RUNNING) {
      run.keepOriginal(place(), thrown);
      die("threw " + fault.toString().lines().findFirst().orElse(""), fault);
    }
  }

  void die(String how, @Nullable Fault thrown) {
    if (state == State.DEAD) {
      return;
    }
    int busy = busy();
    end(new IllegalStateException("rank %d %s, and can make no more calls".formatted(id(), how)));
    run.onOwnDeath(new Death(place().jvm(), place().slot(), how, thrown));
    run.onBusy(busy() - busy);
  }

  void end(RuntimeException cause) {
    state = State.DEAD;
    endpoints().forEach(endpoint -> endpoint.end(cause));
    if (understudy) {
      engine.host().retire(resident);
    }
  }

  public void checkAlive() {
    if (resident.crashed) {
      throw new Crash(id());
    }
  }

  public void keepUnreported(MismatchException mismatch) {
    unreported = unreported == null ? mismatch : unreported;
  }

  /** Returns a mismatch that no call has thrown yet, if it is this one. */
  public @Nullable MismatchException takeUnreported(@Nullable Throwable cause) {
    MismatchException taken = unreported == cause ? unreported : null;
    unreported = taken == null ? unreported : null;
    return taken;
  }

  /** Describes a mismatch that would otherwise go unnoticed if the run ended now. */
  @Nullable String looseMismatch() {
    if (unreported != null) {
      return unreported.getMessage();
    }
    return endpoints.stream()
        .map(endpoint -> endpoint.collectives.skipped())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Returns how many programs, tasks and callbacks of this rank are queued or running. */
  int busy() {
    return (state == State.RUNNING ? 1 : 0) + work;
  }

  boolean hasNewsDue() {
    return newsDue > 0 && (state == State.RUNNING || state == State.RETURNED);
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

  List<Endpoint> endpoints() {
    return List.copyOf(endpoints);
  }

  State state() {
    return state;
  }

  @Nullable Thread thread() {
    return thread;
  }

  int work() {
    return work;
  }

  public boolean isRunning() {
    return state == State.RUNNING;
  }

  public boolean hasReturned() {
    return state == State.RETURNED;
  }

  public boolean isSpawned() {
    return spawned;
  }

  public Member asMember() {
    return new Member(id(), place(), world.id());
  }

  public Endpoint world() {
    return world;
  }

  public Resident resident() {
    return resident;
  }

  public int id() {
    return resident.id();
  }

  public Place place() {
    return resident.place();
  }

  public Run run() {
    return run;
  }

  public Engine engine() {
    return engine;
  }

  @Override
  public Driver driver() {
    return engine.driver();
  }

  @Override
  public Settings settings() {
    return engine.settings();
  }

  @Override
  public ClassLoader classLoader() {
    return engine.userCode().classLoader();
  }

  @Override
  public byte[] encode(@Nullable Object value) {
    return engine.userCode().encode(this, value);
  }

  @Override
  public @Nullable Object decode(byte[] bytes) {
    return engine.userCode().decode(this, bytes);
  }
}
