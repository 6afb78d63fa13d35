package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.MismatchException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where every rank stands at the start of an attempt: in which loop, and with which checkpoint. */
record Attendance(List<Entry> ranks) {
  /**
   * What the ranks of one loop must have in common, or their collective calls would not match.
   *
   * @param everySteps 0 if checkpoints go by time
   */
  record Terms(long maxSteps, int everySteps, boolean until, String folder) {}

  /**
   * One rank.
   *
   * @param call the place from which it called the loop
   * @param skipped whether it was taken past a finished loop that it did not call
   */
  record Entry(
      Keepers.Site site,
      boolean spawned,
      int loop,
      String call,
      boolean skipped,
      Terms terms,
      Checkpoints.Holdings holdings) {}

  /** Collective. Throws unless all are in one loop, or those behind are replacements. */
  static Attendance take(Communicator comm, Entry own) {
    Attendance attendance = new Attendance(comm.allGatherObject(own));
    String mismatch = attendance.findMismatch();
    if (mismatch != null) {
      throw Unanimous.failure(
          comm, new MismatchException("ranks are in different Resilient loops: " + mismatch));
    }
    return attendance;
  }

  private @Nullable String findMismatch() {
    int lead = 0;
    for (int rank = 1; rank < ranks.size(); rank++) {
      lead = ranks.get(rank).loop() > ranks.get(lead).loop() ? rank : lead;
    }
    Entry ahead = ranks.get(lead);
    for (int rank = 0; rank < ranks.size(); rank++) {
      Entry each = ranks.get(rank);
      if (each.loop() < ahead.loop()
          ? !each.spawned()
          : !each.terms().equals(ahead.terms()) || isStray(each)) {
        int other = rank == lead ? (rank + 1) % ranks.size() : lead;
        return describe(rank) + ", but " + describe(other);
      }
    }
    return null;
  }

  /** A replacement may leave out finished loops, but only on its way to the others' own call. */
  private boolean isStray(Entry entry) {
    return entry.skipped()
        && ranks.stream().anyMatch(other -> !other.skipped() && other.loop() == entry.loop())
        && ranks.stream().noneMatch(other -> !other.skipped() && other.call().equals(entry.call()));
  }

  private String describe(int rank) {
    Entry entry = ranks.get(rank);
    return "rank %d is in loop %d, from %s with %s"
        .formatted(rank, entry.loop(), entry.call(), entry.terms());
  }

  int earliestLoop() {
    return ranks.stream().mapToInt(Entry::loop).min().orElseThrow();
  }

  boolean isInOneLoop() {
    return ranks.stream().allMatch(entry -> entry.loop() == ranks.get(0).loop());
  }

  /** Returns the calls of the ranks in the earliest loop, and null for the others. */
  List<@Nullable String> earliestCalls() {
    int earliest = earliestLoop();
    List<@Nullable String> calls = new ArrayList<>();
    ranks.forEach(entry -> calls.add(entry.loop() == earliest ? entry.call() : null));
    return calls;
  }

  List<String> distinctCalls() {
    return ranks.stream().map(Entry::call).distinct().toList();
  }

  int[] keepers() {
    return Keepers.choose(ranks.stream().map(Entry::site).toList());
  }

  List<Checkpoints.Holdings> holdings() {
    return ranks.stream().map(Entry::holdings).toList();
  }
}
