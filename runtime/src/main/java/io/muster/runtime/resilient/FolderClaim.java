package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.MusterException;
import io.muster.runtime.checkpoint.CheckpointFolder;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.checkpoint.Inventory;
import io.muster.runtime.checkpoint.JobMarks;
import io.muster.runtime.checkpoint.JobRange;
import io.muster.runtime.checkpoint.ResumeRules;
import io.muster.runtime.checkpoint.StoredLoops;
import io.muster.runtime.run.Run;
import io.muster.runtime.settings.Setting;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * One rank's hold on a checkpoint folder, from the first loop that uses it until the run ends. Rank
 * 0 claims the folder, and alone lists it and reads its manifests. Every rank then locks it and
 * knows the {@link Cursor}, so that neither the lock nor the cursor is lost when a rank dies.
 */
final class FolderClaim {
  final Path path;
  final CheckpointFolder folder;

  private final Run run;
  private final CheckpointHost host;
  private final @Nullable Path root;
  private final boolean fromSetting;
  private final List<Closeable> locks = new ArrayList<>();
  private @Nullable Cursor cursor;
  private boolean joined;
  private @Nullable Inventory inventory;
  private @Nullable StoredLoops stored;

  /**
   * How far the run has come in the folder.
   *
   * @param range null if another call has the folder, so that this one does without
   * @param serial that of the last checkpoint which was begun
   * @param position the number after that of the furthest loop which the run has called here
   */
  record Cursor(@Nullable JobRange range, long serial, int position) {}

  record Opening(@Nullable Cursor cursor, String refusal) {}

  /** {@code root} is the folder of the job's first run, if this is that of a later one. */
  FolderClaim(Run run, Path path, @Nullable Path root, boolean fromSetting) {
    this.run = run;
    this.path = path;
    this.root = root;
    this.fromSetting = fromSetting;
    host = run.engine().host().checkpoints();
    folder = new CheckpointFolder(host.storage(path));
  }

  @Nullable Cursor cursor() {
    return cursor;
  }

  boolean isOfCall() {
    return run.isCall();
  }

  /** Returns what tells this run's loops from those that the job's other runs keep here. */
  long runNumber() {
    return fromSetting || run.isCall() ? 0 : run.id().serial();
  }

  /** Returns the choice of {@code muster.checkpoint-resume} that applies here. */
  String resume() {
    String resume = run.engine().settings().text(Setting.CHECKPOINT_RESUME);
    return run.isCall() && !resume.equals("none") ? "auto" : resume;
  }

  /**
   * Collective: pools what the ranks know, and locks the folder.
   *
   * @param afterDeath whether a rank may have begun a checkpoint that no survivor knows of
   */
  void open(Communicator comm, List<Cursor> known, ResumeRules rules, boolean afterDeath) {
    if (known.isEmpty()) {
      Opening opening = comm.broadcastObject(comm.rank() == 0 ? claim(rules) : null, 0);
      refuseIf(comm, opening.refusal());
      cursor = opening.cursor();
    } else {
      cursor =
          new Cursor(
              known.get(0).range(),
              known.stream().mapToLong(Cursor::serial).max().orElseThrow() + (afterDeath ? 1 : 0),
              known.stream().mapToInt(Cursor::position).max().orElseThrow());
    }
    if (isUsable() && !joined) {
      try {
        lock(false);
      } catch (IOException e) {
        throw refusal(CheckpointFolder.describe(e));
      }
      joined = true;
      if (!run.isCall()) {
        host.raiseWhenFinished(
            new JobMarks.Flag(host.storage(root == null ? path : root), root != null));
      }
    }
  }

  private Opening claim(ResumeRules rules) {
    String refusal;
    try {
      lock(true);
      if (root != null) {
        new JobMarks(host.storage(root)).passFlagToRuns();
      }
      JobRange range = new JobMarks(host.storage(path)).open(resume());
      cursor = new Cursor(range, range.last(), 0);
      refusal =
          stored().manifests().stream()
              .map(rules::forFolder)
              .flatMap(Optional::stream)
              .findFirst()
              .orElse("");
    } catch (IOException e) {
      // Another call may hold the folder, or be deleting it.
      if (run.isCall()
          && (e instanceof CheckpointHost.InUseException || e instanceof NoSuchFileException)) {
        return new Opening(new Cursor(null, 0, 0), "");
      }
      refusal = CheckpointFolder.describe(e);
    }
    Opening opening = new Opening(cursor, refusal);
    if (!refusal.isEmpty()) {
      release();
    }
    return opening;
  }

  private void lock(boolean first) throws IOException {
    String id = run.id().toString();
    // A call goes on without a folder that is in use, so it has no reason to wait.
    Closeable lock = first && !run.isCall() ? host.awaitLock(path, id) : host.lock(path, id, first);
    locks.add(lock);
    var unused = run.conclusion().thenRun(() -> CloseHelper.quietClose(lock));
  }

  private void release() {
    locks.forEach(CloseHelper::quietClose);
    locks.clear();
    joined = false;
    cursor = null;
    forgetContents();
  }

  /** Makes rank 0 list the folder again, since a loop that failed may come back for its files. */
  void forgetContents() {
    inventory = null;
    stored = null;
  }

  /** Collective: deletes a call's loop, and then the folder if nothing else is in it. */
  void vacate(Communicator comm, int loop) {
    if (comm.rank() != 0) {
      // NFS cannot delete a file that is open.
      release();
    }
    comm.barrier();
    if (comm.rank() == 0) {
      try {
        inventory().deleteLoop(loop);
        if (inventory().committed().isEmpty()) {
          host.removeLock(path, fromSetting);
        }
      } catch (IOException e) {
        throw new MusterException(
            "cannot delete the checkpoints of a finished call from %s, where the next call would find them: %s"
                .formatted(path, CheckpointFolder.describe(e)),
            e);
      }
      release();
    }
  }

  boolean isUsable() {
    return cursor != null && cursor.range() != null;
  }

  /** Notes that the run has called this loop. */
  void moveTo(int loop) {
    Cursor at = Objects.requireNonNull(cursor);
    cursor = new Cursor(at.range(), at.serial(), Math.max(at.position(), loop + 1));
  }

  long nextSerial() {
    Cursor at = Objects.requireNonNull(cursor);
    cursor = new Cursor(at.range(), at.serial() + 1, at.position());
    return at.serial() + 1;
  }

  Inventory inventory() {
    if (inventory == null) {
      inventory =
          new Inventory(
              host.storage(path),
              Objects.requireNonNull(Objects.requireNonNull(cursor).range()),
              run.engine().settings().count(Setting.CHECKPOINTS_KEPT));
    }
    return inventory;
  }

  /** Returns the loops that were here at the claim, or at the last failure. Only for rank 0. */
  StoredLoops stored() throws IOException {
    if (stored == null) {
      stored = new StoredLoops(inventory());
    }
    return stored;
  }

  void refuseIf(Communicator comm, String reason) {
    if (!reason.isEmpty()) {
      throw Unanimous.failure(comm, refusal(reason));
    }
  }

  MusterException refusal(String reason) {
    return new MusterException(
        "cannot use the checkpoint folder %s: %s; its files are left as they are"
            .formatted(path, reason));
  }
}
