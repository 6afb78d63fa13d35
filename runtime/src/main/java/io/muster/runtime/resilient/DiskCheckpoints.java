package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.MusterException;
import io.muster.Resilient;
import io.muster.runtime.checkpoint.CheckpointFolder;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.checkpoint.CheckpointName;
import io.muster.runtime.checkpoint.Commit;
import io.muster.runtime.checkpoint.Manifest;
import io.muster.runtime.checkpoint.Position;
import io.muster.runtime.checkpoint.ResumeRules;
import io.muster.runtime.checkpoint.Snapshot;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of a loop's checkpoints in a folder. Rank 0 alone lists the folder and reads the
 * manifests, so all ranks act on one view of it.
 */
final class DiskCheckpoints<S> {
  private static final int REPORT_TAG = 0;
  private static final int OUTCOME_TAG = 1;

  private final Path path;
  private final Folders folders;
  private final CheckpointFolder folder;
  private final CheckpointHost host;
  private final ResumeRules rules;
  private final StateCodec<S> codec;
  private final Background background;
  private final Resilient.@Nullable Redistribute<S> redistribution;

  private int loop;
  private long serial;
  private boolean justClaimed;

  // A commit under way sets these three, so they are read only after waiting for it.
  private @Nullable CheckpointName lastSound;

  /** Whether {@link #lastSound} is the newest in the folder, and has a part for each rank. */
  private boolean upToDate;

  private String failure = "";

  /** What a rank knows of the folder. */
  record Knowledge(
      boolean joined, long serial, @Nullable CheckpointName lastSound, boolean upToDate) {}

  /** A checkpoint to try. It is passed over for {@code problem} if it has no manifest. */
  record Candidate(
      CheckpointName name, @Nullable Manifest manifest, String problem, String refusal) {}

  record Listing(long serial, List<Candidate> candidates, String refusal) {}

  DiskCheckpoints(
      Path path,
      Folders folders,
      CheckpointHost host,
      ResumeRules rules,
      StateCodec<S> codec,
      Background background,
      Resilient.@Nullable Redistribute<S> redistribution) {
    this.path = path;
    this.folders = folders;
    this.folder = folders.at(path);
    this.host = host;
    this.rules = rules;
    this.codec = codec;
    this.background = background;
    this.redistribution = redistribution;
  }

  void setLoop(int index) {
    loop = index;
  }

  Knowledge knowledge() {
    return new Knowledge(folders.hasJoined(path), serial, lastSound, upToDate);
  }

  /** Collective: pools what the ranks know, and locks the folder. */
  void open(Communicator comm, List<Knowledge> all) {
    lastSound = null;
    upToDate = false;
    for (Knowledge each : all) {
      CheckpointName known = each.lastSound();
      if (known != null && (lastSound == null || known.serial() > lastSound.serial())) {
        lastSound = known;
        upToDate = each.upToDate();
      }
    }
    // A dead rank may have begun one commit that no survivor has.
    serial =
        all.stream()
            .mapToLong(Knowledge::serial)
            .map(known -> known == 0 ? 0 : known + 1)
            .max()
            .orElseThrow();
    justClaimed = all.stream().noneMatch(Knowledge::joined);
    if (justClaimed) {
      refuseIf(comm, comm.broadcastObject(comm.rank() == 0 ? claim() : "", 0));
    }
    try {
      folders.join(path);
    } catch (IOException e) {
      throw refusal(CheckpointFolder.describe(e));
    }
  }

  private String claim() {
    Closeable lock = null;
    String refusal;
    try {
      lock = folders.claim(path);
      refusal = findForeign();
    } catch (IOException e) {
      refusal = CheckpointFolder.describe(e);
    }
    if (lock != null && !refusal.isEmpty()) {
      Folders.release(lock);
    }
    return refusal;
  }

  private String findForeign() throws IOException {
    for (CheckpointName name : folder.committed()) {
      try {
        Optional<String> refusal = rules.forFolder(folder.manifest(name));
        if (refusal.isPresent()) {
          return refusal.get();
        }
      } catch (Manifest.NewerFormatException e) {
        throw e;
      } catch (IOException expected) {
        // Its loop reports the damage.
      }
    }
    return "";
  }

  /** Collective: returns this rank's state at the newest sound checkpoint, if the loop has any. */
  @Nullable Restored<S> restore(Communicator world, Communicator comm) throws Exception {
    Listing listing = comm.broadcastObject(comm.rank() == 0 ? list(comm.size()) : null, 0);
    refuseIf(comm, listing.refusal());
    serial = Math.max(serial, listing.serial());
    lastSound = null;
    upToDate = false;
    List<String> problems = new ArrayList<>();
    for (Candidate candidate : listing.candidates()) {
      refuseIf(comm, candidate.refusal());
      Manifest manifest = candidate.manifest();
      List<Snapshot> own = new ArrayList<>();
      String problem = manifest == null ? candidate.problem() : firstProblem(comm, manifest, own);
      if (manifest != null && problem.isEmpty()) {
        S state = own.isEmpty() ? redistribute(world, manifest) : decode(own.get(0));
        lastSound = manifest.name();
        upToDate = problems.isEmpty() && !own.isEmpty();
        if (comm.rank() == 0) {
          problems.forEach(each -> host.say("passing over a checkpoint in " + path + ": " + each));
          host.say(describeResume(manifest, comm.size()));
          deleteIncomplete();
        }

        return new Restored<>(manifest.name().position(), state);
      }
      problems.add(problem);
    }
    if (!problems.isEmpty()) {
      refuseIf(
          comm,
          "no checkpoint of loop %d is sound: %s".formatted(loop, String.join("; ", problems)));
    } else if (comm.rank() == 0) {
      deleteIncomplete();
    }
    return null;
  }

  private Listing list(int ranks) {
    try {
      List<CheckpointName> committed = folder.committed();
      boolean last = committed.stream().noneMatch(name -> name.loop() > loop);
      List<Candidate> candidates =
          committed.stream()
              .filter(name -> name.loop() == loop)
              .map(name -> candidate(name, ranks, last))
              .toList();
      return new Listing(
          folder.begun().stream().mapToLong(CheckpointName::serial).max().orElse(0),
          candidates,
          "");
    } catch (IOException e) {
      return new Listing(0, List.of(), CheckpointFolder.describe(e));
    }
  }

  private Candidate candidate(CheckpointName name, int ranks, boolean lastLoop) {
    try {
      Manifest manifest = folder.manifest(name);
      String refusal = rules.forLoop(manifest, ranks, lastLoop).orElse("");
      return rules.goesOnPast(manifest)
          ? new Candidate(name, null, name + " is the result for a lower limit of steps", refusal)
          : new Candidate(name, manifest, "", refusal);
    } catch (IOException e) {
      return new Candidate(name, null, damaged(e), "");
    }
  }

  /** Collective: checks every part, and reads this rank's into {@code own} if it has one. */
  private String firstProblem(Communicator comm, Manifest manifest, List<Snapshot> own) {
    String problem = "";
    try {
      if (manifest.parts().size() == comm.size()) {
        own.add(folder.read(manifest, comm.rank(), codec.pool));
      } else {
        for (int part = comm.rank(); part < manifest.parts().size(); part += comm.size()) {
          folder.verify(manifest, part);
        }
      }
    } catch (IOException e) {
      problem = damaged(e);
    }
    return comm.allGatherObject(problem).stream()
        .filter(each -> !each.isEmpty())
        .findFirst()
        .orElse("");
  }

  private static String damaged(IOException cause) {
    return "it is damaged, as " + CheckpointFolder.describe(cause);
  }

  private String describeResume(Manifest manifest, int ranks) {
    Position position = manifest.name().position();
    String what =
        position.finished()
            ? "loop %d has finished after %d steps; using its result in %s"
            : "resuming loop %d at step %d from the checkpoint in %s";
    return what.formatted(loop, position.step(), path)
        + (manifest.parts().size() == ranks
            ? ""
            : ", redistributed from %d ranks to %d".formatted(manifest.parts().size(), ranks));
  }

  private void deleteIncomplete() {
    try {
      if (justClaimed) {
        folder.deleteIncomplete();
      }
    } catch (IOException e) {
      host.say("cannot delete an incomplete checkpoint: " + CheckpointFolder.describe(e));
    }
  }

  private S redistribute(Communicator world, Manifest manifest) throws Exception {
    int ranks = manifest.parts().size();
    IntFunction<S> saved =
        rank -> {
          if (rank < 0 || rank >= ranks) {
            throw new IllegalArgumentException(
                "the saved ranks are 0 to %d, not %d".formatted(ranks - 1, rank));
          }
          try {
            return decode(folder.read(manifest, rank, codec.pool));
          } catch (IOException e) {
            throw refusal(CheckpointFolder.describe(e));
          }
        };
    return Objects.requireNonNull(redistribution).apply(world, ranks, saved);
  }

  /** The bytes have passed their checksum, so it is the program's classes that have changed. */
  private S decode(Snapshot part) {
    try {
      return codec.decode(part);
    } catch (IllegalArgumentException e) {
      throw (MusterException)
          refusal("the state's classes have changed (" + e.getMessage() + ")").initCause(e);
    }
  }

  private void refuseIf(Communicator comm, String reason) {
    if (!reason.isEmpty()) {
      throw Unanimous.failure(comm, refusal(reason));
    }
  }

  private MusterException refusal(String reason) {
    return new MusterException(
        "cannot use the checkpoint folder %s: %s; its files are left as they are"
            .formatted(path, reason));
  }

  /** Tells, alike on every rank, whether the last commit holds the states at that position. */
  boolean has(Position position) {
    return upToDate && lastSound != null && lastSound.position().equals(position);
  }

  /** Returns the checkpoint that holds the loop's result, if one does. */
  @Nullable CheckpointName result() {
    return upToDate && lastSound != null && lastSound.position().finished() ? lastSound : null;
  }

  /** Says why the last commit failed. */
  String failure() {
    return "cannot write a checkpoint to " + path + ": " + failure;
  }

  /** Collective. The snapshot is free once the background has been awaited. */
  void startCommit(Communicator comm, Position position, Snapshot own) {
    CheckpointName name = new CheckpointName(++serial, loop, position);

    Commit commit =
        new Commit(
            folder,
            new Commit.Proposal(name, rules.identity(), comm.size(), lastSound),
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
            "cannot write the checkpoint of step %d to %s (%s); the last good one stays, and the next is tried as usual"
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
