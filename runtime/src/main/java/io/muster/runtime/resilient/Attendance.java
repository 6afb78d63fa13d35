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
 * Each rank sends a {@link Report} to rank 0, which builds the attendance and broadcasts it.
 *
 * <p>Most ranks' entries are equal. Each distinct entry is listed once, so that a rank has few
 * entries to decode and compare.
 *
 * @param entries the distinct entries, in the order of the first rank that has each
 * @param indexes for each rank, the index of its entry
 * @param keepers for each rank, the rank that keeps the second copy of its state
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
    /** The rank came with the others. */
    TOGETHER,
    /** The rank came with the others, after communication that a replacement could not repeat. */
    AFTER_COMMUNICATING,
    /** The rank is a replacement, and has yet to catch up with the others. */
    CATCHING_UP,
    /** The rank is such a replacement, and was taken past a finished loop that it did not call. */
    SKIPPING;

    boolean isBehind() {
      return this == CATCHING_UP || this == SKIPPING;
    }
  }

  /**
   * Where one rank stands.
   *
   * @param loop how many loops the rank has passed
   * @param call how the rank has called the loop. Once the rank has been in this loop with all the
   *     others, it is the merge of all their calls.
   * @param merged whether {@code call} is that merge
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
    // Only a replacement's call has to be judged by itself. The others' calls are merged into one.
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

  /**
   * Takes the attendance, as a collective. Throws unless all ranks are in one loop, apart from
   * replacements that are still in an earlier loop.
   */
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

  /**
   * Returns the entry that has passed the most loops. Among equals, it prefers an entry that is not
   * a replacement's.
   */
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

  /**
   * Returns one part of each rank's entry. The list is a view, so it costs nothing for ranks that
   * nobody asks about.
   */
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
   * Returns the index of the loop that each rank has called. This is a collective. The first rank
   * with the {@link #lead} entry works out the replacements' loops, since it knows every loop so
   * far.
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

  /** Returns the checkpoints that the ranks hold, once for each distinct entry. */
  List<Checkpoints.Holdings> holdings() {
    return entries.stream().map(Entry::holdings).toList();
  }
}
