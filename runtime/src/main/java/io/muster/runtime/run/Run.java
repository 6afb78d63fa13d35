package io.muster.runtime.run;

import io.muster.Program;
import io.muster.runtime.census.Census;
import io.muster.runtime.census.Verdict;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.communicator.Member;
import io.muster.runtime.communicator.Place;
import io.muster.runtime.event.Result;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.recovery.Spawner;
import io.muster.runtime.transport.Mailbox;
import io.muster.runtime.transport.MessageCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** This JVM's part in one {@code run} or {@code call}, from its opening to its agreed end. */
public final class Run {
  /** An endpoint's id is its run's number in this JVM, then a serial within the run. */
  public static final long FIRST_ENDPOINT = 1L << 32 | 1;

  private final Engine engine;
  private final RunId id;
  private final int number;

  private final List<Participant> participants = new ArrayList<>();
  private final SortedSet<Integer> jvms = new TreeSet<>();
  private final Set<Integer> withdrawn = new HashSet<>();
  private final Fates fates = new Fates();
  private final List<Death> ownDeaths = new ArrayList<>();
  private final Map<Place, Throwable> originals = new HashMap<>();
  private final SortedMap<Integer, Result> results = new TreeMap<>();
  private final CompletableFuture<Conclusion> conclusion = new CompletableFuture<>();
  final MessageCounts counts = new MessageCounts();
  final Teller teller;
  private final Census census;
  private int nextSerial = 1;
  private int worldSize;
  private int busy;
  private int launches;
  private boolean started;

  /** What the ranks execute: a program, or an encoded task. */
  @Nullable Program program;

  byte @Nullable [] task;

  /** Whether the run is the whole life of the job, as under {@code Muster.run}. */
  boolean once;

  /**
   * How a run ended.
   *
   * @param original what the rank at fault threw, if that was in this JVM
   * @param results by rank id, at the JVM whose {@code call} it was
   */
  public record Conclusion(Verdict.End end, @Nullable Throwable original, List<Result> results) {}

  @SuppressWarnings("NullAway") // Both only keep this run until it is whole.
  Run(Engine engine, RunId id, int number) {
    this.engine = engine;
    this.id = id;
    this.number = number;
    this.teller = new Teller(this);
    this.census = new Census(this);
    engine.roster().deaths().forEach(fates::add);
  }

  Participant enrol(Resident resident, boolean spawned) {
    Participant participant = new Participant(this, resident, spawned);
    participants.add(participant);
    return participant;
  }

  Mailbox newMailbox() {
    return new Mailbox(
        engine.transport(), (long) number << 32 | (nextSerial++ & 0xffffffffL), counts);
  }

  /** Starts the ranks of the world that live here. */
  void start(List<Member> world, List<Integer> members, boolean joining) {
    started = true;
    jvms.addAll(members);
    onGroup(world);
    worldSize = joining ? 0 : world.size();
    Set<Place> places = new HashSet<>(world.stream().map(Member::place).toList());
    for (Participant participant : List.copyOf(participants)) {
      if (places.contains(participant.place())) {
        participant.start(world);
      } else {
        participant.end(new IllegalStateException("this rank has no part in the run"));
      }
    }
    ownDeaths.forEach(this::spread);
    census.onChange();
    checkQuiet();
  }

  /** Takes note of a group that may have newcomers. */
  public void onGroup(List<Member> group) {
    for (Member member : group) {
      fates.add(member);
      jvms.add(member.jvm());
    }
  }

  void onSignal(int source, RunSignal signal) {
    if (signal instanceof RunSignal.Died died) {
      record(died.death());
    } else if (signal instanceof RunSignal.Returned returned) {
      fates.addReturned(returned.place());
      results.put(returned.id(), returned.result());
    } else if (signal instanceof RunSignal.Handled handled) {
      for (Place dead : handled.dead()) {
        fates.addHandled(dead);
      }
    } else if (signal instanceof RunSignal.Gone) {
      onGone(source);
    } else if (!teller.onSignal(source, signal) && started) {
      census.onSignal(source, signal);
    }
  }

  private void onGone(int jvm) {
    if (withdrawn.add(jvm)) {
      onJvmDeath(Death.ofJvm(jvm, "had no part in the run"));
    }
  }

  void onJvmDeath(Death death) {
    record(death);
    if (started) {
      census.onChange();
      checkQuiet();
    }
  }

  void onOwnDeath(Death death) {
    ownDeaths.add(death);
    record(death);
    if (started) {
      spread(death);
    }
  }

  /** A dead rank may be in a newcomer's group without knowing of it, so every JVM is told. */
  private void spread(Death death) {
    (once ? engine.roster().live() : liveJvms())
        .forEach(jvm -> signal(jvm, new RunSignal.Died(id, death)));
  }

  void onJoiner(int jvm) {
    if (once && started) {
      ownDeaths.forEach(death -> signal(jvm, new RunSignal.Died(id, death)));
    }
  }

  private void record(Death death) {
    if (fates.add(death)) {
      for (Participant participant : List.copyOf(participants)) {
        participant.announce(death);
      }
    }
  }

  void onReturned(Participant participant, Result result) {
    fates.addReturned(participant.place());
    for (int jvm : witnesses()) {
      Result shown = jvm == id.origin() ? result : Result.NULL;
      signal(jvm, new RunSignal.Returned(id, participant.place(), participant.id(), shown));
    }
  }

  public void onHandled(List<Place> dead) {
    List<Place> fresh = dead.stream().filter(fates::addHandled).toList();
    if (!fresh.isEmpty()) {
      for (int jvm : witnesses()) {
        if (jvm != engine.jvm()) {
          signal(jvm, new RunSignal.Handled(id, fresh));
        }
      }
      Set<Integer> told = new HashSet<>();
      for (Place place : fresh) {
        if (told.add(place.jvm())) {
          engine.host().onHandled(place.jvm());
        }
      }
    }
  }

  /** Returns the coordinator and its successor, who keep what must outlive this JVM. */
  private List<Integer> witnesses() {
    List<Integer> live = liveJvms();
    return live.subList(0, Math.min(2, live.size()));
  }

  /** Returns the run's JVMs that are not gone, in the order in which they would coordinate. */
  public List<Integer> liveJvms() {
    List<Integer> live = new ArrayList<>();
    for (int jvm : jvms) {
      if (!engine.roster().isGone(jvm) && !withdrawn.contains(jvm)) {
        live.add(jvm == id.origin() ? 0 : live.size(), jvm);
      }
    }
    return live;
  }

  public void addJvms(List<Integer> more) {
    jvms.addAll(more);
  }

  public void signal(int jvm, RunSignal signal) {
    engine.signal(jvm, signal);
  }

  /** A request to the spawner opens or closes. It holds off the end even if its rank crashes. */
  public void onLaunch(int change) {
    launches += change;
    onBusy(change);
  }

  boolean isLaunching() {
    return launches > 0;
  }

  void onBusy(int change) {
    busy += change;
    counts.countActivity();
    if (busy == 0) {
      checkQuiet();
    }
  }

  void checkQuiet() {
    if (started) {
      teller.check();
    }
  }

  void tick() {
    participants.forEach(participant -> participant.endpoints().forEach(Endpoint::tick));
    if (started) {
      teller.tick();
      census.tick();
    }
  }

  /** Fails whatever is still pending, and lets the caller of the run go on. */
  void end(Verdict.End end, String why) {
    engine.runs().remove(this);
    started = false;
    IllegalStateException over = new IllegalStateException(why);
    List.copyOf(participants).forEach(participant -> participant.end(over));
    Throwable original = end.culprit() == null ? null : originals.get(end.culprit());
    conclusion.complete(new Conclusion(end, original, List.copyOf(results.values())));
  }

  boolean hasThrown(int rankId) {
    return fates.deaths().stream()
        .anyMatch(
            death ->
                death.thrown() != null && fates.ids().getOrDefault(death.place(), -1) == rankId);
  }

  void keepOriginal(Place place, Throwable thrown) {
    originals.put(place, thrown);
  }

  public @Nullable Spawner spawner() {
    return once ? engine.spawner() : null;
  }

  public @Nullable Program program() {
    return program;
  }

  public byte @Nullable [] task() {
    return task;
  }

  public boolean isOnce() {
    return once;
  }

  public Verdict.@Nullable End heldEnd() {
    return teller.heldEnd();
  }

  public Fates fates() {
    return fates;
  }

  Fates.Summary summary() {
    return fates.summary(worldSize);
  }

  List<Death> deaths() {
    return fates.deaths();
  }

  List<Participant> participants() {
    return participants;
  }

  public CompletableFuture<Conclusion> conclusion() {
    return conclusion;
  }

  boolean isStarted() {
    return started;
  }

  int number() {
    return number;
  }

  public RunId id() {
    return id;
  }

  public Engine engine() {
    return engine;
  }
}
