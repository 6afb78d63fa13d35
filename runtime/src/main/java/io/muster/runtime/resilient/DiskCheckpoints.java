package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.Resilient;
import io.muster.runtime.checkpoint.CheckpointFolder;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.checkpoint.CheckpointName;
import io.muster.runtime.checkpoint.Commit;
import io.muster.runtime.checkpoint.Position;
import io.muster.runtime.checkpoint.ResumeRules;
import io.muster.runtime.checkpoint.Snapshot;
import io.muster.runtime.checkpoint.StoredLoops;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of a loop's checkpoints in a folder. The loop's thread calls {@link #open} to
 * find the loop there, {@link #restore} to read its state back, and {@link #startCommit} for each
 * new checkpoint. The {@link Commit} then runs on a {@link Background} thread, and this class
 * carries its messages to and from rank 0.
 */
final class DiskCheckpoints<S> {
  private static final int REPORT_TAG = 0;
  private static final int OUTCOME_TAG = 1;
  private static final int UNKNOWN = -1;

  private final FolderClaim claim;
  private final Path path;
  private final CheckpointHost host;
  private final StateCodec<S> codec;
  private final Background background;
  private final Resilient.@Nullable Redistribute<S> redistribution;

  private @Nullable ResumeRules rules;
  private int ordinal;
  private BooleanSupplier mayRepeat = () -> true;
  private int loop = UNKNOWN;

  /** The position of the folder's cursor when this loop was found. */
  private int foundAt;

  private boolean afterDeath;

  // A commit under way sets these three, so the loop reads them only after waiting for it.
  private volatile @Nullable CheckpointName lastSound;

  /** Whether {@link #lastSound} is the newest in the folder, and has a part for each rank. */
  private boolean upToDate;

  private String failure = "";

  /** What a rank knows of the folder. */
  record Knowledge(
      FolderClaim.@Nullable Cursor cursor,
      int loop,
      int foundAt,
      boolean afterDeath,
      @Nullable CheckpointName lastSound,
      boolean upToDate) {}

  DiskCheckpoints(
      FolderClaim claim,
      CheckpointHost host,
      StateCodec<S> codec,
      Background background,
      Resilient.@Nullable Redistribute<S> redistribution) {
    this.claim = claim;
    this.path = claim.path;
    this.host = host;
    this.codec = codec;
    this.background = background;
    this.redistribution = redistribution;
  }

  /** Call it before {@link #open}. {@code ordinal} counts the program's loops. */
  void identify(ResumeRules rules, int ordinal, BooleanSupplier mayRepeat) {
    this.mayRepeat = mayRepeat;
    this.rules = rules;
    this.ordinal = ordinal;
  }

  private ResumeRules rules() {
    return Objects.requireNonNull(rules);
  }

  void onFailedAttempt() {
    afterDeath = true;
    claim.forgetContents();
  }

  Knowledge knowledge() {
    return new Knowledge(claim.cursor(), loop, foundAt, afterDeath, lastSound, upToDate);
  }

  /** Collective: pools what the ranks know, takes the folder, and finds this loop in it. */
  void open(Communicator comm, List<Knowledge> all) {
    lastSound = null;
    upToDate = false;
    for (Knowledge each : all) {
      loop = Math.max(loop, each.loop());
      foundAt = Math.max(foundAt, each.foundAt());
      CheckpointName known = each.lastSound();
      if (known != null && (lastSound == null || known.serial() > lastSound.serial())) {
        lastSound = known;
        upToDate = each.upToDate();
      }
    }
    List<FolderClaim.Cursor> cursors =
        all.stream().map(Knowledge::cursor).filter(Objects::nonNull).toList();
    claim.open(comm, cursors, rules(), all.stream().anyMatch(Knowledge::afterDeath));
    if (!claim.isUsable()) {
      failure = "another call is using it";
      return;
    } else if (loop == UNKNOWN) {
      foundAt = Objects.requireNonNull(claim.cursor()).position();
      StoredLoops.Match match =
          comm.broadcastObject(comm.rank() == 0 ? find(comm.size()) : null, 0);
      claim.refuseIf(comm, match.refusal());
      loop = match.loop();
    }
    claim.moveTo(loop);
  }

  private StoredLoops.Match find(int ranks) {
    try {
      StoredLoops.Match match =
          claim.stored().find(new StoredLoops.Query(rules(), ranks, ordinal, foundAt, mayRepeat));
      if (!match.note().isEmpty()) {
        host.say(
            "starting a loop of %s from its beginning, since %s in %s. Loop.name lets a loop resume whatever it captures"
                .formatted(rules().identity().caller(), match.note(), path));
      }
      return match;
    } catch (IOException e) {
      return new StoredLoops.Match(UNKNOWN, "", CheckpointFolder.describe(e));
    }
  }

  /** Collective: returns this rank's state at the newest sound checkpoint, if the loop has any. */
  Resumption.@Nullable Resumed<S> restore(Communicator world, Communicator comm) throws Exception {
    lastSound = null;
    upToDate = false;
    if (!claim.isUsable()) {
      return null;
    }
    Consumer<String> say = comm.rank() == 0 ? host::say : message -> {};
    Resumption.Resumed<S> resumed =
        new Resumption<>(claim, rules(), codec, redistribution, say).read(world, comm, loop);
    if (comm.rank() == 0) {
      deleteIncomplete();
    }
    // No rank may begin a checkpoint while rank 0 is deleting.
    comm.barrier();
    if (resumed != null) {
      lastSound = resumed.name();
      upToDate = resumed.upToDate();
    }
    return resumed;
  }

  private void deleteIncomplete() {
    try {
      claim.inventory().deleteNeedless();
    } catch (IOException e) {
      host.say("cannot delete an incomplete checkpoint: " + CheckpointFolder.describe(e));
    }
  }

  /** Tells whether a checkpoint at that position belongs on the disk. A call's result does not. */
  boolean takes(Position position) {
    return claim.isUsable() && !(claim.isOfCall() && position.finished());
  }

  /** The state has changed since the last commit, though its position has not. */
  void onAmended() {
    upToDate = false;
  }

  /** Collective: the loop has its result, so a call leaves nothing behind. */
  void onFinished(Communicator comm) {
    if (claim.isOfCall() && claim.isUsable()) {
      lastSound = null;
      upToDate = false;
      claim.vacate(comm, loop);
    }
  }

  /** Tells, alike on every rank, whether the last commit holds the states at that position. */
  boolean has(Position position) {
    return upToDate && lastSound != null && lastSound.position().equals(position);
  }

  /** Returns the checkpoint that holds the loop's result, if one does. */
  @Nullable CheckpointName result() {
    return upToDate && lastSound != null && lastSound.position().finished() ? lastSound : null;
  }

  /** Returns the step of the last complete checkpoint. Any thread may call it. */
  long lastStep() {
    CheckpointName last = lastSound;
    return last == null ? LoopProgress.NONE : last.position().step();
  }

  /** Says why the last commit failed. */
  String failure() {
    return "cannot write a checkpoint to " + path + ": " + failure;
  }

  /** Collective. The snapshot is free once the background has been awaited. */
  void startCommit(Communicator comm, Position position, Snapshot own) {
    CheckpointName name = new CheckpointName(claim.nextSerial(), loop, position);
    Commit commit =
        new Commit(
            claim.inventory(),
            new Commit.Proposal(name, rules().identity().at(foundAt), comm.size(), lastSound),
            new Messages(comm, name));
    background.start(
        comm,
        () -> {
          commit.write(comm.rank(), own);
          if (comm.rank() != 0) {
            onOutcome(name, comm.receiveObject(String.class, 0, OUTCOME_TAG).value());
            return;
          }
          for (int rank = 0; rank < comm.size(); rank++) {
            commit.onReport(comm.receiveObject(Commit.Report.class, rank, REPORT_TAG).value());
          }
        });
  }

  private void onOutcome(CheckpointName name, String reason) {
    failure = reason;
    if (reason.isEmpty()) {
      lastSound = name;
      upToDate = true;
    }
  }

  private final class Messages implements Commit.Port {
    private final Communicator comm;
    private final CheckpointName name;

    Messages(Communicator comm, CheckpointName name) {
      this.comm = comm;
      this.name = name;
    }

    @Override
    public void report(Commit.Report report) {
      // Not awaited, as rank 0 sends to itself. A loss shows when the outcome does not come.
      var unused = comm.sendObjectAsync(report, 0, REPORT_TAG);
    }

    @Override
    public void announce(String reason) {
      if (!reason.isEmpty() && failure.isEmpty()) {
        host.say(
            "cannot write the checkpoint of step %s to %s (%s); the last good one stays, and the next is tried as usual"
                .formatted(name.position().step(), path, reason));
      }
      onOutcome(name, reason);
      for (int rank = 1; rank < comm.size(); rank++) {
        comm.sendObject(reason, rank, OUTCOME_TAG);
      }
    }

    @Override
    public void warn(String message) {
      host.say(message);
    }
  }
}
