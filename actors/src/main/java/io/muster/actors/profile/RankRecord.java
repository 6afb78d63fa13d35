package io.muster.actors.profile;

import io.muster.actors.profile.RankProfile.Site;
import io.muster.actors.profile.RankProfile.Tally;
import io.muster.actors.profile.Timeline.Row;
import io.muster.runtime.run.Whereabouts;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Long2LongHashMap;

/**
 * The figures of one rank, guarded by this object's monitor. Each table keeps {@value #MAX_NAMES}
 * names, and sums all further names in one extra entry.
 */
final class RankRecord {
  static final int MAX_NAMES = 256;
  private static final int MAX_NAME_CHARS = 200;
  private static final String OTHER = "(all others)";
  private static final List<String> OTHER_SITE = List.of("", OTHER);

  final int rank;
  final Timeline timeline;

  /** By call and line. A record as the key would link its methods while the rank waits. */
  private final Map<List<String>, Sums> sites = new HashMap<>();

  private final Map<String, Sums> spans = new HashMap<>();
  private final Map<String, Sums> lines = new HashMap<>();
  private final Long2LongHashMap bytesByReceiver = new Long2LongHashMap(-1);
  private long unclaimedBytes;
  private int runningThreads;
  private long countedTo;

  private static final class Sums {
    double count;
    double nanos;
    double waitingNanos;
    double bytes;
    boolean estimated;
  }

  RankRecord(int rank, long originNanos) {
    this.rank = rank;
    timeline = new Timeline(originNanos);
    countedTo = originNanos;
  }

  /** Brings the running time up to now, and then counts so many more threads as running. */
  void countRunning(int change) {
    long now = System.nanoTime();
    timeline.add(Row.RUNNING, countedTo, now, runningThreads);
    countedTo = now;
    runningThreads += change;
  }

  void addSent(int receiver, long bytes) {
    bytesByReceiver.put(receiver, Math.max(0, bytesByReceiver.get(receiver)) + bytes);
    unclaimedBytes += bytes;
  }

  /** Returns what the rank has sent since a call last ended. */
  long claimBytes() {
    long bytes = unclaimedBytes;
    unclaimedBytes = 0;
    return bytes;
  }

  /** Adds a call that stands for {@code weight} calls like it. */
  void addCall(Whereabouts site, Profiler.Piece call, double weight) {
    Sums sums = entry(sites, List.of(site.call(), site.line()), OTHER_SITE);
    sums.count += call.isFirst() ? weight : 0;
    sums.nanos += weight * call.nanos();
    sums.waitingNanos += weight * call.waitingNanos();
    sums.bytes += weight * call.bytes();
    sums.estimated |= weight > 1;
  }

  void addSpan(String name, long nanos) {
    String clipped = name.length() > MAX_NAME_CHARS ? name.substring(0, MAX_NAME_CHARS) : name;
    Sums sums = entry(spans, clipped, OTHER);
    sums.count++;
    sums.nanos += (double) nanos;
  }

  void addSample(String line) {
    entry(lines, line, OTHER).count++;
  }

  private static <K> Sums entry(Map<K, Sums> table, K key, K other) {
    boolean fits = table.size() < MAX_NAMES || table.containsKey(key);
    return table.computeIfAbsent(fits ? key : other, first -> new Sums());
  }

  RankProfile snapshot() {
    countRunning(0);
    long[] receivers = bytesByReceiver.keySet().stream().mapToLong(id -> id).toArray();
    return new RankProfile(
        rank,
        timeline.originNanos(),
        timeline.binNanos(),
        timeline.copyOf(Row.RUNNING),
        timeline.copyOf(Row.IN_CALLS),
        timeline.copyOf(Row.WAITING),
        sites.entrySet().stream().map(site -> site(site.getKey(), site.getValue())).toList(),
        tallies(spans),
        tallies(lines),
        receivers,
        Arrays.stream(receivers).map(bytesByReceiver::get).toArray());
  }

  private static Site site(List<String> callAndLine, Sums sums) {
    return new Site(
        callAndLine.get(0),
        callAndLine.get(1),
        Math.round(sums.count),
        Math.round(sums.nanos),
        Math.round(sums.waitingNanos),
        Math.round(sums.bytes),
        sums.estimated);
  }

  private static List<Tally> tallies(Map<String, Sums> table) {
    return table.entrySet().stream()
        .map(
            each ->
                new Tally(
                    each.getKey(),
                    Math.round(each.getValue().count),
                    Math.round(each.getValue().nanos)))
        .toList();
  }
}
