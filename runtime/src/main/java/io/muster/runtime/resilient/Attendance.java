package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.MismatchException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Where every rank stands at the start of an attempt: in which loop, and with which checkpoint.
 *
 * @param keepers who keeps each rank's second copy
 */
record Attendance(List<Entry> ranks, int[] keepers) {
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

  /**
   * What rank 0 tells all ranks. Most entries are alike, and each rank decodes those only once.
   *
   * @param indexes by rank, into {@code entries}
   */
  record Summary(List<Entry> entries, int[] indexes, int[] keepers) {
    static Summary of(List<Report> reports) {
      List<Entry> entries = reports.stream().map(Report::entry).toList();
      // Only a replacement's call is judged by itself. The others count by what they have in
      // common.
      LoopCall common =
          entries.stream()
              .filter(Summary::isMergeable)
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
      return new Summary(
          List.copyOf(distinct.keySet()),
          indexes,
          Keepers.choose(reports.stream().map(Report::site).toList()));
    }

    private static boolean isMergeable(Entry entry) {
      return !entry.merged() && !entry.arrival().isBehind();
    }
  }

  /** Collective. Throws unless all are in one loop, or those behind are replacements. */
  static Attendance take(Communicator comm, Report own) {
    List<Report> reports = comm.gatherObject(own, 0);
    Summary summary = comm.broadcastObject(comm.rank() == 0 ? Summary.of(reports) : null, 0);
    Attendance attendance =
        new Attendance(
            Arrays.stream(summary.indexes()).mapToObj(summary.entries()::get).toList(),
            summary.keepers());
    int lead = attendance.lead();
    Entry ahead = attendance.ranks.get(lead);
    for (int rank = 0; rank < comm.size(); rank++) {
      Entry each = attendance.ranks.get(rank);
      if (each.loop() < ahead.loop()
          ? !each.arrival().isBehind()
          : !each.terms().equals(ahead.terms())) {
        throw mismatch(comm, attendance.describe(rank) + ", but " + attendance.describe(lead));
      }
    }
    return attendance;
  }

  private static RuntimeException mismatch(Communicator comm, String how) {
    return Unanimous.failure(
        comm, new MismatchException("ranks are in different Resilient loops: " + how));
  }

  /** Returns a rank that is furthest on, by preference one that is no replacement. */
  private int lead() {
    int lead = 0;
    for (int rank = 1; rank < ranks.size(); rank++) {
      Entry best = ranks.get(lead);
      Entry each = ranks.get(rank);
      if (each.loop() > best.loop()
          || (each.loop() == best.loop()
              && best.arrival().isBehind()
              && !each.arrival().isBehind())) {
        lead = rank;
      }
    }
    return lead;
  }

  /**
   * Collective: returns the index of the loop that each rank has called. The lead decides that for
   * the replacements, since it knows every loop so far.
   */
  List<Integer> calledLoops(Communicator comm, FinishedLoops finished) {
    int lead = lead();
    if (ranks.stream().noneMatch(entry -> entry.arrival().isBehind())
        || (isInOneLoop() && ranks.get(lead).arrival().isBehind())) {
      return ranks.stream().map(Entry::loop).toList();
    }
    List<CatchUp> found = comm.broadcastObject(comm.rank() == lead ? find(finished) : null, lead);
    for (int rank = 0; rank < found.size(); rank++) {
      if (found.get(rank).loop() == CatchUp.NONE) {
        throw mismatch(
            comm, "the replacement of rank %d %s".formatted(rank, found.get(rank).problem()));
      }
    }
    return found.stream().map(CatchUp::loop).toList();
  }

  private List<CatchUp> find(FinishedLoops finished) {
    List<LoopCall> loops = new ArrayList<>(finished.calls());
    loops.add(call(ranks.get(lead()).loop(), false));
    boolean begun = ranks.stream().anyMatch(Entry::merged);
    List<CatchUp> found = new ArrayList<>();
    for (Entry entry : ranks) {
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
    return call(ranks.get(0).loop(), true);
  }

  private LoopCall call(int loop, boolean withReplacements) {
    List<Entry> there = ranks.stream().filter(entry -> entry.loop() == loop).toList();
    List<Entry> trusted =
        there.stream().filter(e -> withReplacements || !e.arrival().isBehind()).toList();
    Stream<LoopCall> calls = (trusted.isEmpty() ? there : trusted).stream().map(Entry::call);
    return there.stream()
        .filter(Entry::merged)
        .map(Entry::call)
        .findFirst()
        .orElseGet(() -> Objects.requireNonNull(calls.reduce(LoopCall::merge).orElse(null)));
  }

  private String describe(int rank) {
    Entry entry = ranks.get(rank);
    return "rank %d is in loop %d, from %s with %s"
        .formatted(rank, entry.loop(), entry.call().place(), entry.terms());
  }

  int earliestLoop() {
    return ranks.stream().mapToInt(Entry::loop).min().orElseThrow();
  }

  boolean isInOneLoop() {
    return ranks.stream().allMatch(entry -> entry.loop() == ranks.get(0).loop());
  }

  boolean anyHasCommunicated() {
    return ranks.stream().anyMatch(entry -> entry.arrival() == Arrival.AFTER_COMMUNICATING);
  }

  List<Checkpoints.Holdings> holdings() {
    return ranks.stream().map(Entry::holdings).toList();
  }
}
