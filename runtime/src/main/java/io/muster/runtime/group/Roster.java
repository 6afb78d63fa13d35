package io.muster.runtime.group;

import java.util.Collection;
import java.util.Collections;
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

/** The job's JVMs, by index: those that founded it, those that joined, and those that are gone. */
public final class Roster {
  private final SortedSet<Integer> live = new TreeSet<>();
  private final Map<Integer, Death> gone = new LinkedHashMap<>();

  /** The ids of the live ranks of each JVM that takes part in calls. */
  private final NavigableMap<Integer, List<Integer>> serving = new TreeMap<>();

  /** By rank id, until another rank takes it. */
  private final NavigableMap<Integer, Death> lostRanks = new TreeMap<>();

  private Set<Integer> unreachable = Set.of();
  private Runnable observer = () -> {};
  private int[] firstIds = {0};

  public void found(List<Integer> ranksByJvm) {
    firstIds = new int[ranksByJvm.size() + 1];
    for (int jvm = 0; jvm < ranksByJvm.size(); jvm++) {
      firstIds[jvm + 1] = firstIds[jvm] + ranksByJvm.get(jvm);
      admit(jvm);
      serving.put(jvm, idsOf(jvm));
    }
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

  public boolean markFailed(Death death) {
    live.remove(death.jvm());
    if (serving.containsKey(death.jvm())) {
      replaceRanks(death, null);
    }
    return gone.putIfAbsent(death.jvm(), death) == null;
  }

  public boolean isGone(int jvm) {
    return gone.containsKey(jvm);
  }

  public @Nullable Death deathOf(int jvm) {
    return gone.get(jvm);
  }

  public List<Integer> live() {
    return List.copyOf(live);
  }

  public Collection<Death> deaths() {
    return gone.values();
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
