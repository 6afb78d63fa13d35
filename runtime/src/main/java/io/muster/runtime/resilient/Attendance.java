package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.MismatchException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Where every rank stands at the start of an attempt: in which loop, and with which checkpoint.
 *
 * <p>Most ranks' entries are alike. Each different one stands once, so that a rank decodes and
 * compares only those.
 *
 * @param entries in the order of the first rank that has each
 * @param indexes by rank, into {@code entries}
 * @param keepers who keeps each rank's second copy
 */
record Attendance(List<Entry> entries, int[] indexes, int[] keepers) {
  /**
   * What the ranks of one loop must have in common, or their collective calls would not match.
   *
   * @param everySteps 0 if checkpoints go by time
   */
  record Terms(
      String name,
      long maxSteps,
      int everySteps,
      boolean until,
      boolean onCheckpoint,
      String folder) {}

  /** How a rank has come to the loop. */
  enum Arrival {
    /** With the others. */
    TOGETHER,
    /** With the others, after calls that a replacement could not repeat. */
    AFTER_COMMUNICATING,
    /** As a replacement, which has yet to catch up with them. */
    CATCHING_UP,
    /** The same, and it was taken past a finished loop that it did not call. */
    SKIPPING;

    boolean isBehind() {
      return this == CATCHING_UP || this == SKIPPING;
    }
  }

  /**
   * One rank.
   *
   * @param loop how many loops it has passed
   * @param call its own, or the merged call once it has been in this loop with all the others
   * @param merged which of those it is
   * @param mayRepeat for a replacement, whether its program can make that call more than once
   */
  record Entry(
      Arrival arrival,
      int loop,
      LoopCall call,
      boolean merged,
      boolean mayRepeat,
      Terms terms,
      Checkpoints.Holdings holdings) {

    Entry with(LoopCall other) {
      return new Entry(arrival, loop, other, merged, mayRepeat, terms, holdings);
    }
  }

  record Report(Keepers.Site site, Entry entry) {}

  private static Attendance of(List<Report> reports) {
    List<Entry> entries = reports.stream().map(Report::entry).toList();
    // Only a replacement's call is judged by itself. The others count by what they have in
    // common.
    LoopCall common =
        entries.stream()
            .filter(Attendance::isMergeable)
            .map(Entry::call)
            .reduce(LoopCall::merge)
            .orElse(null);
    boolean alike = entries.stream().map(Entry::terms).distinct().count() == 1;
    Map<Entry, Integer> distinct = new LinkedHashMap<>();
    int[] indexes = new int[entries.size()];
    for (int rank = 0; rank < indexes.length; rank++) {
      Entry entry = entries.get(rank);
      if (alike && common != null && isMergeable(entry)) {
        entry = entry.with(common);
      }
      indexes[rank] = distinct.computeIfAbsent(entry, first -> distinct.size());
    }
    return new Attendance(
        List.copyOf(distinct.keySet()),
        indexes,
        Keepers.choose(reports.stream().map(Report::site).toList()));
  }

  private static boolean isMergeable(Entry entry) {
    return !entry.merged() && !entry.arrival().isBehind();
  }

  /** Collective. Throws unless all are in one loop, or those behind are replacements. */
  static Attendance take(Communicator comm, Report own) {
    List<Report> reports = comm.gatherObject(own, 0);
    Attendance attendance = comm.broadcastObject(comm.rank() == 0 ? of(reports) : null, 0);
    Entry ahead = attendance.lead();
    for (Entry each : attendance.entries) {
      if (each.loop() < ahead.loop()
          ? !each.arrival().isBehind()
          : !each.terms().equals(ahead.terms())) {
        throw mismatch(comm, attendance.describe(each) + ", but " + attendance.describe(ahead));
      }
    }
    return attendance;
  }

  private static RuntimeException mismatch(Communicator comm, String how) {
    return Unanimous.failure(
        comm, new MismatchException("ranks are in different Resilient loops: " + how));
  }

  /** Returns an entry that is furthest on, by preference one that is no replacement's. */
  private Entry lead() {
    Entry best = entries.get(0);
    for (Entry each : entries) {
      if (each.loop() > best.loop()
          || (each.loop() == best.loop()
              && best.arrival().isBehind()
              && !each.arrival().isBehind())) {
        best = each;
      }
    }
    return best;
  }

  private int firstRankWith(Entry entry) {
    int index = entries.indexOf(entry);
    int rank = 0;
    while (indexes[rank] != index) {
      rank++;
    }
    return rank;
  }

  /** Returns a view, which costs nothing for ranks that nobody asks about. */
  private <T> List<T> byRank(Function<Entry, T> part) {
    return new AbstractList<>() {
      @Override
      public T get(int rank) {
        return part.apply(entries.get(indexes[rank]));
      }

      @Override
      public int size() {
        return indexes.length;
      }
    };
  }

  /**
   * Collective: returns the index of the loop that each rank has called. The lead decides that for
   * the replacements, since it knows every loop so far.
   */
  List<Integer> calledLoops(Communicator comm, FinishedLoops finished) {
    if (entries.stream().noneMatch(entry -> entry.arrival().isBehind())
        || (isInOneLoop() && lead().arrival().isBehind())) {
      return byRank(Entry::loop);
    }
    int lead = firstRankWith(lead());
    List<CatchUp> found = comm.broadcastObject(comm.rank() == lead ? find(finished) : null, lead);
    for (int rank = 0; rank < found.size(); rank++) {
      if (found.get(rank).loop() == CatchUp.NONE) {
        throw mismatch(
            comm, "the replacement of rank %s %s".formatted(rank, found.get(rank).problem()));
      }
    }
    return found.stream().map(CatchUp::loop).toList();
  }

  private List<CatchUp> find(FinishedLoops finished) {
    List<LoopCall> loops = new ArrayList<>(finished.calls());
    loops.add(call(lead().loop(), false));
    boolean begun = entries.stream().anyMatch(Entry::merged);
    List<CatchUp> found = new ArrayList<>();
    for (Entry entry : byRank(each -> each)) {
      found.add(
          !entry.arrival().isBehind()
              ? new CatchUp(entry.loop(), "")
              : finished.count() > FinishedLoops.MAX_LOOPS
                  ? new CatchUp(
                      CatchUp.NONE,
                      "cannot catch up after more than " + FinishedLoops.MAX_LOOPS + " loops")
                  : CatchUp.find(loops, begun, entry));
    }
    return found;
  }

  /** Returns the call of the loop that all ranks are in. */
  LoopCall call() {
    return call(entries.get(0).loop(), true);
  }

  private LoopCall call(int loop, boolean withReplacements) {
    List<Entry> there = entries.stream().filter(entry -> entry.loop() == loop).toList();
    List<Entry> trusted =
        there.stream().filter(e -> withReplacements || !e.arrival().isBehind()).toList();
    Stream<LoopCall> calls = (trusted.isEmpty() ? there : trusted).stream().map(Entry::call);
    return there.stream()
        .filter(Entry::merged)
        .map(Entry::call)
        .findFirst()
        .orElseGet(() -> Objects.requireNonNull(calls.reduce(LoopCall::merge).orElse(null)));
  }

  private String describe(Entry entry) {
    return "rank %s is in loop %s, from %s with %s"
        .formatted(firstRankWith(entry), entry.loop(), entry.call().place(), entry.terms());
  }

  int earliestLoop() {
    return entries.stream().mapToInt(Entry::loop).min().orElseThrow();
  }

  boolean isInOneLoop() {
    return entries.stream().allMatch(entry -> entry.loop() == entries.get(0).loop());
  }

  boolean anyHasCommunicated() {
    return entries.stream().anyMatch(entry -> entry.arrival() == Arrival.AFTER_COMMUNICATING);
  }

  List<Checkpoints.Holdings> holdingsByRank() {
    return byRank(Entry::holdings);
  }

  /** Returns what the ranks hold, with few repetitions. */
  List<Checkpoints.Holdings> holdings() {
    return entries.stream().map(Entry::holdings).toList();
  }
}
