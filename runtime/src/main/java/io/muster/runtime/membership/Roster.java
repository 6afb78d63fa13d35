package io.muster.runtime.membership;

import io.muster.runtime.group.Death;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's record of the job's JVMs, by index: which are live, which are gone, and which ranks
 * each one has. The <em>founders</em> are the JVMs that the job began with. A job is
 * <em>elastic</em> if JVMs can join it without a launcher. A JVM <em>serves</em> once it is ready
 * to take part in calls.
 *
 * <p>The roster decides nothing. The engine writes each admission and each death into it, under the
 * JVM's lock.
 */
public final class Roster {
  /** An elastic job may see any number of deaths, and remembers the causes of so many. */
  private static final int MAX_DEATHS_KEPT = 64;

  private final SortedSet<Integer> live = new TreeSet<>();
  private final BitSet gone = new BitSet();
  private final Map<Integer, Death> deaths = new LinkedHashMap<>();

  /** Empty unless the job is elastic. */
  private final SortedMap<Integer, RosterEntry> entries = new TreeMap<>();

  private int nextJvm;

  /** The ids of the live ranks of each JVM that takes part in calls. */
  private final NavigableMap<Integer, List<Integer>> serving = new TreeMap<>();

  /** The death of each rank that is gone, by its id, until another rank takes that id. */
  private final NavigableMap<Integer, Death> lostRanks = new TreeMap<>();

  private Set<Integer> unreachable = Set.of();
  private Runnable observer = () -> {};
  private int[] firstIds = {0};

  public void found(List<Integer> ranksByJvm) {
    number(ranksByJvm);
    nextJvm = ranksByJvm.size();
    for (int jvm = 0; jvm < nextJvm; jvm++) {
      admit(jvm);
      serving.put(jvm, idsOf(jvm));
    }
  }

  private void number(List<Integer> ranksByJvm) {
    firstIds = new int[ranksByJvm.size() + 1];
    for (int jvm = 0; jvm < ranksByJvm.size(); jvm++) {
      firstIds[jvm + 1] = firstIds[jvm] + ranksByJvm.get(jvm);
    }
  }

  /**
   * Starts from the roster that a newcomer is given. Each JVM will say for itself that it serves.
   */
  public void resume(RosterView view) {
    number(view.foundingRanks());
    view.members().forEach(this::enrol);
    skipTo(view.nextJvm());
  }

  /**
   * Adds a JVM of an elastic job unless it is gone, and tells whether it did. Any lower index that
   * was never enrolled counts as gone from now on.
   */
  public boolean enrol(RosterEntry entry) {
    skipTo(entry.jvm());
    nextJvm = Math.max(nextJvm, entry.jvm() + 1);
    if (!isGone(entry.jvm())) {
      live.add(entry.jvm());
      entries.put(entry.jvm(), entry);
    }
    return !isGone(entry.jvm());
  }

  /** Marks the indexes from {@link #nextJvm} up to this one, exclusive, as gone. */
  public void skipTo(int jvm) {
    if (jvm > nextJvm) {
      gone.set(nextJvm, jvm);
      nextJvm = jvm;
    }
  }

  /** Returns the index after those of the founders and of all that were enrolled or skipped. */
  public int nextJvm() {
    return nextJvm;
  }

  /** Returns an index that this JVM has never heard of. */
  public int unusedJvm() {
    return Math.max(nextJvm, gone.length());
  }

  public SortedMap<Integer, RosterEntry> entries() {
    return Collections.unmodifiableSortedMap(entries);
  }

  /** Returns the ids of the live ranks of an elastic job. */
  public Set<Integer> enrolledIds() {
    Set<Integer> ids = new HashSet<>();
    entries.forEach((jvm, entry) -> ids.addAll(serving.getOrDefault(jvm, entry.ranks())));
    return ids;
  }

  public RosterView view() {
    return new RosterView(
        List.copyOf(entries.values()),
        nextJvm,
        IntStream.range(0, founders()).mapToObj(jvm -> firstIds[jvm + 1] - firstIds[jvm]).toList());
  }

  /** The observer hears, under the lock, of each change to who serves or is reachable. */
  public void observe(Runnable onChange) {
    observer = onChange;
  }

  /** A live JVM takes part in calls from now on, with these ranks. */
  public void serve(int jvm, List<Integer> ids) {
    if (!isGone(jvm)) {
      replaceRanks(Death.ofJvm(jvm, "crashed"), ids.stream().sorted().toList());
    }
  }

  private void replaceRanks(Death ofTheMissing, @Nullable List<Integer> ids) {
    int jvm = ofTheMissing.jvm();
    List<Integer> before = ids == null ? serving.remove(jvm) : serving.put(jvm, ids);
    if (before != null) {
      before.forEach(id -> lostRanks.put(id, ofTheMissing));
    }
    serving.values().forEach(held -> held.forEach(lostRanks::remove));
    observer.run();
  }

  public void setUnreachable(Set<Integer> jvms) {
    unreachable = Set.copyOf(jvms);
    observer.run();
  }

  public boolean isReachable(int jvm) {
    return !unreachable.contains(jvm);
  }

  public SortedMap<Integer, List<Integer>> serving() {
    return Collections.unmodifiableSortedMap(serving);
  }

  public SortedMap<Integer, Death> lostRanks() {
    return Collections.unmodifiableSortedMap(lostRanks);
  }

  public boolean admit(int jvm) {
    return !isGone(jvm) && live.add(jvm);
  }

  public void markFailed(Death death) {
    int jvm = death.jvm();
    gone.set(jvm);
    live.remove(jvm);
    deaths.putIfAbsent(jvm, death);
    if (entries.remove(jvm) != null && nextJvm > founders() && deaths.size() > MAX_DEATHS_KEPT) {
      deaths.remove(deaths.keySet().iterator().next());
    }
    if (serving.containsKey(jvm)) {
      replaceRanks(death, null);
    }
  }

  public boolean isGone(int jvm) {
    return gone.get(jvm);
  }

  public @Nullable Death deathOf(int jvm) {
    Death death = deaths.get(jvm);
    return death != null || !isGone(jvm) ? death : Death.ofJvm(jvm, "is no longer in the job");
  }

  public int lowestLive() {
    return live.isEmpty() ? 0 : live.first();
  }

  public List<Integer> live() {
    return List.copyOf(live);
  }

  public Collection<Death> deaths() {
    return deaths.values();
  }

  public int founders() {
    return firstIds.length - 1;
  }

  public int foundingRanks() {
    return firstIds[founders()];
  }

  /** Returns the ids of the ranks that a JVM founded the job with. */
  public List<Integer> idsOf(int jvm) {
    return jvm >= founders()
        ? List.of()
        : IntStream.range(firstIds[jvm], firstIds[jvm + 1]).boxed().toList();
  }
}
