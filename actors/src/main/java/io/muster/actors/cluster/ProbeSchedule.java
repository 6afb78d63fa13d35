package io.muster.actors.cluster;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds silence among the members that Pekko Cluster does not watch yet, by saying which to probe.
 * Time is counted in its owner's ticks, so the owner's own pause is held against nobody. No threads
 * or clocks.
 */
final class ProbeSchedule {
  /** How many of the following members each one probes, beside the lowest. */
  static final int FAN_OUT = 16;

  private final int self;
  private final long silenceMillis;
  private final NavigableSet<Integer> unwatched = new TreeSet<>();
  private final Map<Integer, Long> silentMillis = new HashMap<>();
  private final Set<Integer> underWay = new HashSet<>();

  ProbeSchedule(int self, long silenceMillis) {
    this.self = self;
    this.silenceMillis = silenceMillis;
  }

  void add(int peer) {
    unwatched.add(peer);
  }

  /** The cluster watches that member from now on, or it is gone. */
  void remove(int peer) {
    unwatched.remove(peer);
    silentMillis.remove(peer);
  }

  /** Counts the time since the last tick, and returns the members to probe now. */
  List<Integer> tick(long millis) {
    silentMillis.replaceAll((peer, sofar) -> sofar + millis);
    // The lowest member founds the cluster, and so knows first where to join it.
    unwatched.stream().limit(1).forEach(peer -> silentMillis.putIfAbsent(peer, 0L));
    Stream.concat(unwatched.tailSet(self).stream(), unwatched.headSet(self).stream())
        .limit(FAN_OUT)
        .forEach(peer -> silentMillis.putIfAbsent(peer, 0L));
    List<Integer> due = new ArrayList<>(silentMillis.keySet());
    due.removeAll(underWay);
    underWay.addAll(due);
    return due;
  }

  void onProbeEnded(int peer, boolean answered) {
    underWay.remove(peer);
    if (answered) {
      silentMillis.remove(peer);
    }
  }

  /**
   * Returns the members that have not answered for the silence timeout, less the time of a tick.
   */
  Set<Integer> silent(long tickMillis) {
    Set<Integer> silent = new TreeSet<>(silentMillis.keySet());
    silent.removeIf(peer -> silentMillis.getOrDefault(peer, 0L) + tickMillis < silenceMillis);
    return silent;
  }
}
