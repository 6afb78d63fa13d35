package io.muster.runtime.resilient;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Chooses who keeps each rank's second copy, so that one death is unlikely to take both. */
final class Keepers {
  record Site(String host, int jvm) {}

  private Keepers() {}

  /**
   * Returns each rank's keeper: on the next host, or else in the next JVM, or else the next rank.
   */
  static int[] choose(List<Site> sites) {
    List<List<Integer>> groups = group(sites.size(), rank -> sites.get(rank).host());
    if (groups.size() == 1) {
      groups = group(sites.size(), rank -> sites.get(rank).jvm());
    }
    if (groups.size() == 1) {
      groups = group(sites.size(), rank -> rank);
    }
    int[] keepers = new int[sites.size()];
    for (int g = 0; g < groups.size(); g++) {
      List<Integer> next = groups.get((g + 1) % groups.size());
      for (int i = 0; i < groups.get(g).size(); i++) {
        keepers[groups.get(g).get(i)] = next.get(i % next.size());
      }
    }
    return keepers;
  }

  private static List<List<Integer>> group(int ranks, IntFunction<Object> key) {
    Map<Object, List<Integer>> groups = new LinkedHashMap<>();
    for (int rank = 0; rank < ranks; rank++) {
      groups.computeIfAbsent(key.apply(rank), k -> new ArrayList<>()).add(rank);
    }
    return List.copyOf(groups.values());
  }
}
