package io.muster.runtime.group;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** The job's JVMs, by index: those that founded it, those that joined, and those that are gone. */
public final class Roster {
  private final SortedSet<Integer> live = new TreeSet<>();
  private final Map<Integer, Death> gone = new LinkedHashMap<>();
  private int[] firstIds = {0};

  public void found(List<Integer> ranksByJvm) {
    firstIds = new int[ranksByJvm.size() + 1];
    for (int jvm = 0; jvm < ranksByJvm.size(); jvm++) {
      firstIds[jvm + 1] = firstIds[jvm] + ranksByJvm.get(jvm);
      admit(jvm);
    }
  }

  public boolean admit(int jvm) {
    return !isGone(jvm) && live.add(jvm);
  }

  public boolean markFailed(Death death) {
    live.remove(death.jvm());
    return gone.putIfAbsent(death.jvm(), death) == null;
  }

  public boolean isGone(int jvm) {
    return gone.containsKey(jvm);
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
