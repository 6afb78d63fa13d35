package io.muster.runtime.resilient;

import io.muster.Communicator;
import io.muster.MusterException;
import io.muster.Resilient;
import io.muster.runtime.checkpoint.CheckpointFolder;
import io.muster.runtime.checkpoint.CheckpointName;
import io.muster.runtime.checkpoint.Manifest;
import io.muster.runtime.checkpoint.Position;
import io.muster.runtime.checkpoint.ResumeRules;
import io.muster.runtime.checkpoint.Snapshot;
import io.muster.runtime.checkpoint.StoredLoops;
import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of reading a loop back from its folder. Rank 0 lists the checkpoints to try, so
 * all ranks act on one view of the folder, and each rank checks and reads its own part.
 *
 * @param say prints a note, at rank 0 alone
 */
record Resumption<S>(
    FolderClaim claim,
    ResumeRules rules,
    StateCodec<S> codec,
    Resilient.@Nullable Redistribute<S> redistribution,
    Consumer<String> say) {

  /** A checkpoint to try. It is passed over for {@code problem} if it has no manifest. */
  record Candidate(
      CheckpointName name, @Nullable Manifest manifest, String problem, String refusal) {}

  /** {@code last} tells that no later loop has a checkpoint. */
  record Listing(List<Candidate> candidates, boolean last, String refusal) {}

  /**
   * A state that was read.
   *
   * @param upToDate whether its checkpoint is the loop's newest, and has a part for each rank
   * @param announced whether the job that wrote it counts as having run its hook
   */
  record Resumed<S>(CheckpointName name, boolean upToDate, boolean announced, S state) {}

  /** Collective: returns this rank's state at the newest sound checkpoint, if the loop has any. */
  @Nullable Resumed<S> read(Communicator world, Communicator comm, int loop) throws Exception {
    Listing listing = comm.broadcastObject(comm.rank() == 0 ? list(loop, comm.size()) : null, 0);
    claim.refuseIf(comm, listing.refusal());
    List<String> problems = new ArrayList<>();
    for (Candidate candidate : listing.candidates()) {
      claim.refuseIf(comm, candidate.refusal());
      Manifest manifest = candidate.manifest();
      List<Snapshot> own = new ArrayList<>();
      String problem = manifest == null ? candidate.problem() : firstProblem(comm, manifest, own);
      if (manifest != null && problem.isEmpty()) {
        S state = own.isEmpty() ? redistribute(world, manifest) : decode(own.get(0));
        problems.forEach(
            each -> say.accept("passing over a checkpoint in " + claim.path + ": " + each));
        say.accept(describe(manifest, comm.size()));
        // The last job may have ended inside the hook for this result. No later checkpoint would
        // run the hook again, so it counts as not having run.
        boolean inDoubt =
            manifest.name().position().finished() && listing.last() && !rules.chosen();
        return new Resumed<>(
            manifest.name(), problems.isEmpty() && !own.isEmpty(), !inDoubt, state);
      }
      problems.add(problem);
    }
    if (!problems.isEmpty()) {
      String reason =
          "no checkpoint of loop %s is sound: %s".formatted(loop, String.join("; ", problems));
      // A result can be computed again, and the later loops keep what they have saved.
      if (!listing.candidates().get(0).name().position().finished()) {
        claim.refuseIf(
            comm, "%s (%s=none starts afresh)".formatted(reason, Setting.CHECKPOINT_RESUME.key()));
      }
      say.accept("running a finished loop again, since in " + claim.path + " " + reason);
    }
    return null;
  }

  private Listing list(int loop, int ranks) {
    try {
      StoredLoops stored = claim.stored();
      List<CheckpointName> names = stored.checkpointsOf(loop);
      boolean answered = claim.isOfCall() && !names.isEmpty() && names.get(0).position().finished();
      boolean last = stored.isLast(loop);
      return new Listing(
          answered ? List.of() : names.stream().map(name -> candidate(name, ranks, last)).toList(),
          last,
          "");
    } catch (IOException e) {
      return new Listing(List.of(), false, CheckpointFolder.describe(e));
    }
  }

  private Candidate candidate(CheckpointName name, int ranks, boolean lastLoop) {
    try {
      Manifest manifest = claim.folder.manifest(name);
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
        own.add(claim.folder.read(manifest, comm.rank(), codec.pool));
      } else {
        for (int part = comm.rank(); part < manifest.parts().size(); part += comm.size()) {
          claim.folder.verify(manifest, part);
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

  private String describe(Manifest manifest, int ranks) {
    Position position = manifest.name().position();
    String name = rules.identity().name();
    String what =
        position.finished()
            ? "loop %s has finished after %s steps; using its result in %s"
            : "resuming loop %s at step %s from the checkpoint in %s";
    return what.formatted(
            name.isEmpty() ? manifest.name().loop() : "'" + name + "'", position.step(), claim.path)
        + (manifest.parts().size() == ranks
            ? ""
            : ", redistributed from %s ranks to %s".formatted(manifest.parts().size(), ranks))
        + (rules.hasOtherCode(manifest) ? "; the program's code has changed since" : "")
        + (rules.hasOtherCaptures(manifest) ? "; the loop now captures other values" : "");
  }

  private S redistribute(Communicator world, Manifest manifest) throws Exception {
    int ranks = manifest.parts().size();
    IntFunction<S> saved =
        rank -> {
          if (rank < 0 || rank >= ranks) {
            throw new IllegalArgumentException(
                "the saved ranks are 0 to %s, not %s".formatted(ranks - 1, rank));
          }
          try {
            return decode(claim.folder.read(manifest, rank, codec.pool));
          } catch (IOException e) {
            throw claim.refusal(CheckpointFolder.describe(e));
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
          claim.refusal("the state's classes have changed (" + e.getMessage() + ")").initCause(e);
    }
  }
}
