package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.MusterException;
import io.muster.runtime.checkpoint.CheckpointFolder;
import io.muster.runtime.checkpoint.CheckpointName;
import io.muster.runtime.checkpoint.ChunkPool;
import io.muster.runtime.checkpoint.Snapshot;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.status.StatusTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The loops that one rank's program has finished, and their results. A replacement runs the program
 * from its start, and is handed each of those in turn until it reaches the others.
 */
final class FinishedLoops {
  static final int MAX_LOOPS = 10_000;

  final Folders folders;

  private final List<Entry> entries = new ArrayList<>();
  private final Set<LoopCall> unnamed = new HashSet<>();

  /**
   * The names of the finished loops. Past {@link #MAX_LOOPS}, only those with a result in a folder.
   */
  private final Set<String> names = new HashSet<>();

  private final long maxBytes;
  private long usedBytes;
  private int count;
  private int setUps;
  private Attendance.Arrival arrival;

  enum Kind {
    LOOP,
    SET_UP,
    FAILED_LOOP
  }

  /**
   * What every rank knows of a finished loop.
   *
   * @param bytes of the largest rank's result, or 0 if memory holds none
   * @param stored the result in {@code folder}
   */
  record Summary(
      LoopCall call, Kind kind, long bytes, String folder, @Nullable CheckpointName stored) {}

  record Offer(@Nullable Summary summary, List<Integer> owners) {}

  private record Entry(Summary summary, Copies copies) {}

  FinishedLoops(RankRun rankRun) {
    folders = new Folders(rankRun.run());
    maxBytes = rankRun.settings().number(Setting.LOOP_RESULT_BYTES);
    arrival = rankRun.isSpawned() ? Attendance.Arrival.CATCHING_UP : Attendance.Arrival.TOGETHER;
  }

  Attendance.Arrival arrival() {
    return arrival;
  }

  void onCaughtUp() {
    arrival = Attendance.Arrival.TOGETHER;
  }

  /** Returns how many of the finished loops were no set-ups. */
  int ordinal() {
    return count - setUps;
  }

  List<LoopCall> calls() {
    return entries.stream().map(entry -> entry.summary().call()).toList();
  }

  boolean hasNamed(String name) {
    return names.contains(name);
  }

  /** Tells whether a replacement could not tell this loop from an earlier one. */
  boolean hasTwinOf(LoopCall call) {
    return unnamed.contains(call);
  }

  /** Returns the index of the loop that this rank is in, or enters next. */
  int count() {
    return count;
  }

  /** Returns how large the next result may be. It is the same on every rank. */
  long roomBytes() {
    return count < MAX_LOOPS ? maxBytes - usedBytes : 0;
  }

  void add(Summary summary, Copies copies) {
    String name = summary.call().name();
    boolean kept = count++ < MAX_LOOPS;
    setUps += summary.kind() == Kind.SET_UP ? 1 : 0;
    if (kept) {
      entries.add(new Entry(summary, copies));
      usedBytes += summary.bytes();
    }
    if (name.isEmpty() && kept) {
      unnamed.add(summary.call());
    } else if (!name.isEmpty()
        && summary.kind() == Kind.LOOP
        && (kept || summary.stored() != null)) {
      names.add(name);
    }
  }

  /**
   * Collective: takes the ranks that have yet to finish loop {@code index} past it.
   *
   * @param called the index of the loop that each rank has called
   * @return this rank's result if it has called that loop, and null if it is ahead or leaves it out
   */
  @Nullable Snapshot handOver(Communicator comm, int index, List<Integer> called, int[] keepers) {
    Entry known = index < entries.size() ? entries.get(index) : null;
    Copies copies = known == null ? new Copies() : known.copies();
    List<Offer> offers =
        comm.allGatherObject(new Offer(known == null ? null : known.summary(), copies.owners()));
    Summary summary =
        offers.stream().map(Offer::summary).filter(Objects::nonNull).findFirst().orElseThrow();
    int[] holders = Copies.holders(offers.stream().map(Offer::owners).toList());
    List<Integer> lost =
        Copies.lost(holders).stream().filter(rank -> called.get(rank) == index).toList();
    if (!lost.isEmpty() && summary.stored() == null) {
      throw Unanimous.failure(
          comm,
          new MusterException(
              "Resilient cannot go on: the replacement of %s needs the result of %s %s, %s"
                  .formatted(
                      StatusTable.ranks(lost),
                      summary.kind() == Kind.SET_UP ? "setUp" : "loop " + index,
                      summary.call(),
                      whyLost(summary))));
    }
    ChunkPool pool = new ChunkPool();
    copies.copy(
        comm,
        pool,
        owner -> holders[owner] == Copies.NOBODY ? owner : holders[owner],
        owner -> owner);
    copies.copy(
        comm,
        pool,
        owner -> owner,
        owner ->
            holders[owner] == Copies.NOBODY || offers.get(keepers[owner]).owners().contains(owner)
                ? owner
                : keepers[owner]);
    // A former keeper lets go only when the new one is known to have its copy.
    comm.barrier();
    copies.retain(comm.rank(), keepers);
    if (count > index) {
      return null;
    }
    Snapshot result = null;
    if (called.get(comm.rank()) != index) {
      arrival = Attendance.Arrival.SKIPPING;
    } else {
      result =
          lost.contains(comm.rank()) ? read(summary, comm.rank(), pool) : copies.of(comm.rank());
    }
    add(summary, copies);
    return result;
  }

  private static String whyLost(Summary summary) {
    if (summary.kind() == Kind.FAILED_LOOP) {
      return "which failed";
    } else if (summary.bytes() > 0) {
      return "and both copies of that are lost";
    }
    return "which was not kept, as it cannot travel or is over %s; raise that%s"
        .formatted(
            Setting.LOOP_RESULT_BYTES.key(),
            summary.kind() == Kind.SET_UP ? "" : ", or set " + Setting.CHECKPOINT_DIR.key());
  }

  private Snapshot read(Summary summary, int rank, ChunkPool pool) {
    CheckpointFolder folder = folders.at(Path.of(summary.folder()));
    try {
      return folder.read(folder.manifest(Objects.requireNonNull(summary.stored())), rank, pool);
    } catch (IOException e) {
      throw new MusterException(
          "cannot read a loop's result from %s: %s"
              .formatted(summary.folder(), CheckpointFolder.describe(e)),
          e);
    }
  }
}
