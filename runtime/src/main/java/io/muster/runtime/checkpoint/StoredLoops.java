package io.muster.runtime.checkpoint;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The loops whose checkpoints a restarted job finds in its folder. For each loop that the program
 * calls, rank 0 asks {@link #find} which stored loop that is.
 *
 * <p>A named loop is found by its name. An unnamed one is found by its call site, its limit and the
 * values that it captures, and only among the loops that began after the one before it, since it
 * may build on that one's result. A loop that cannot be found for certain gets a new number, after
 * all the others, and runs from its start. So the unnamed loops after it run again too.
 *
 * <p>A <em>sweep</em> is a call site that the program reaches several times, once for each
 * <em>case</em>, as in a loop over parameters. A <em>try</em> is a stored loop that a restarted job
 * began afresh, so one loop of the program may have several.
 */
public final class StoredLoops {
  private final NavigableMap<Integer, StoredLoop> loops = new TreeMap<>();

  /**
   * One loop.
   *
   * @param checkpoints newest first
   * @param manifest the newest that is not damaged
   */
  private record StoredLoop(
      int number, List<CheckpointName> checkpoints, @Nullable Manifest manifest) {
    LoopIdentity identity() {
      return Objects.requireNonNull(manifest).loop();
    }

    boolean isFinished() {
      return checkpoints.get(0).position().finished();
    }

    boolean hasIdentity() {
      return manifest != null && manifest.version() > 1;
    }
  }

  /**
   * A call that looks for its checkpoints.
   *
   * @param ordinal how many loops the program has called before, by which version 1 knows a loop
   * @param position the number after that of the last loop which the job has called in this folder
   * @param mayRepeat tells whether the program can call more than one loop from this site
   */
  public record Query(
      ResumeRules rules, int ranks, int ordinal, int position, BooleanSupplier mayRepeat) {}

  /**
   * The number of a call's loop in the folder.
   *
   * @param note tells the user why checkpoints that look like the loop's are not used, or is empty
   * @param refusal says why the folder cannot be used, or is empty
   */
  public record Match(int loop, String note, String refusal) {}

  /** Reads the manifests. Throws if one is in a newer format. */
  public StoredLoops(Inventory inventory) throws IOException {
    for (CheckpointName name : inventory.committed()) {
      StoredLoop known = loops.get(name.loop());
      List<CheckpointName> checkpoints = known == null ? new ArrayList<>() : known.checkpoints();
      checkpoints.add(name);
      if (known == null || known.manifest() == null) {
        loops.put(name.loop(), new StoredLoop(name.loop(), checkpoints, read(inventory, name)));
      }
    }
  }

  private static @Nullable Manifest read(Inventory inventory, CheckpointName name)
      throws IOException {
    try {
      return inventory.folder().manifest(name);
    } catch (Manifest.NewerFormatException e) {
      throw e;
    } catch (IOException damaged) {
      // The loop that wants this checkpoint reports the damage.
      return null;
    }
  }

  /** Returns the newest manifest of each loop that has a sound one. */
  public List<Manifest> manifests() {
    return loops.values().stream().map(StoredLoop::manifest).filter(Objects::nonNull).toList();
  }

  /** Returns a loop's checkpoints, newest first. */
  public List<CheckpointName> checkpointsOf(int loop) {
    StoredLoop stored = loops.get(loop);
    return stored == null ? List.of() : stored.checkpoints();
  }

  /** Tells whether no stored loop can have built on this one's result. */
  public boolean isLast(int loop) {
    return loops.higherKey(loop) == null;
  }

  public Match find(Query query) {
    int fresh =
        Math.max(
            Math.max(query.position(), query.ordinal()), loops.isEmpty() ? 0 : loops.lastKey() + 1);
    StoredLoop byOrder = loops.get(query.ordinal());
    if (byOrder != null && byOrder.manifest() != null && !byOrder.hasIdentity()) {
      return new Match(byOrder.number(), "", "");
    }
    LoopIdentity call = query.rules().identity();
    if (call.name().isEmpty() && loops.ceilingKey(query.position()) == null) {
      return new Match(fresh, "", "");
    }
    List<StoredLoop> ofRun =
        filter(
            List.copyOf(loops.values()), s -> s.hasIdentity() && s.identity().run() == call.run());
    List<StoredLoop> namesakes =
        filter(ofRun, stored -> stored.identity().name().equals(call.name()));
    if (!call.name().isEmpty()) {
      return namesakes.isEmpty()
          ? notFound(query, fresh, "")
          : new Match(last(namesakes).number(), "", "");
    }
    List<StoredLoop> ofSite = filter(namesakes, stored -> isSameSite(stored.identity(), call));
    List<StoredLoop> ahead = filter(ofSite, stored -> stored.number() >= query.position());
    if (ahead.isEmpty()) {
      return ofRun.isEmpty()
              || ofRun.stream().anyMatch(s -> s.identity().caller().equals(call.caller()))
          ? notFound(query, fresh, "")
          : fromAnotherClass(query, fresh, last(ofRun));
    }
    long[] varying =
        Captures.varyingPaths(ofSite.stream().map(stored -> stored.identity().captures()).toList());
    List<StoredLoop> found = byCaptures(query, varying, ofSite.size() > 1, ahead, last(ofRun));
    if (found.size() != 1 && isOnlyCall(query, last(ofSite))) {
      found = byCaptures(query, new long[0], false, List.of(last(ofSite)), last(ofRun));
    }
    if (!found.isEmpty() && areTriesOf(call, found, varying.length > 0)) {
      return varying.length == 0 && mayBeADamagedLoop(query)
          ? new Match(fresh, "it cannot be told from a loop whose manifest is damaged", "")
          : new Match(last(found).number(), "", "");
    } else if (found.isEmpty()) {
      return notFound(
          query, fresh, "it captures other values than any loop that was saved from this call");
    }
    return new Match(
        fresh,
        "it cannot be told from the %s loops that were saved from this call"
            .formatted(found.size()),
        "");
  }

  /** Tells whether the call's site has one loop, so that all stored from there are tries of it. */
  private static boolean isOnlyCall(Query query, StoredLoop newest) {
    return newest.identity().code().equals(query.rules().identity().code())
        && !query.mayRepeat().getAsBoolean();
  }

  /**
   * Tells whether these stored loops are all tries of one loop, and the call is that loop too. A
   * later try was begun by a job that had not got past the earlier one. But the same is true of a
   * sweep's next case, if the job skipped a case. So where the cases capture the same plain values,
   * the contents must match as well.
   */
  private static boolean areTriesOf(
      LoopIdentity call, List<StoredLoop> alike, boolean casesDiffer) {
    for (int i = 1; i < alike.size(); i++) {
      StoredLoop before = alike.get(i - 1);
      LoopIdentity next = alike.get(i).identity();
      if (next.position() > before.number() || next.site() != before.identity().site()) {
        return false;
      }
    }
    return alike.size() == 1 || casesDiffer || last(alike).identity().contents() == call.contents();
  }

  /** A loop that has no manifest left may be another case of the call's sweep. */
  private boolean mayBeADamagedLoop(Query query) {
    return loops.tailMap(query.position()).values().stream().anyMatch(s -> s.manifest() == null)
        && query.mayRepeat().getAsBoolean();
  }

  /** An edit moves the calls, so in other code any call from the same class may be this one. */
  private static boolean isSameSite(LoopIdentity stored, LoopIdentity call) {
    return stored.caller().equals(call.caller())
        && (stored.site() == call.site() || !stored.code().equals(call.code()));
  }

  private static List<StoredLoop> byCaptures(
      Query query, long[] varying, boolean ofSeveral, List<StoredLoop> ahead, StoredLoop last) {
    LoopIdentity call = query.rules().identity();
    Predicate<StoredLoop> sameLimit = stored -> stored.identity().maxSteps() == call.maxSteps();
    // The user may have changed a limit, but in a sweep another limit means another loop.
    boolean byLimit = ahead.stream().anyMatch(sameLimit);
    List<StoredLoop> found =
        filter(
            ahead,
            stored ->
                (!byLimit || sameLimit.test(stored))
                    && stored.identity().captures().agreesWith(call.captures(), varying)
                    && isCloseEnough(query, stored, last, varying.length > 0));
    return found.size() == 1 && !byLimit && ofSeveral && !found.get(0).equals(last)
        ? List.of()
        : found;
  }

  /**
   * Tells whether the call may be this stored loop, judging by the captured values that are the
   * same in all stored loops of the site.
   */
  private static boolean isCloseEnough(
      Query query, StoredLoop stored, StoredLoop last, boolean casesDiffer) {
    LoopIdentity saved = stored.identity();
    LoopIdentity call = query.rules().identity();
    boolean sameCaptures = saved.captures().equals(call.captures());
    boolean sameDirect = saved.captures().direct().equals(call.captures().direct());
    // The user has asked to go on although something has changed, which the loop may capture.
    boolean asked = query.rules().chosen() || !saved.arguments().equals(call.arguments());
    if (!last.isFinished()) {
      // The job was inside a loop, so a call is that loop or an earlier one. But the user may since
      // have taken a sweep's first case out, and then any value may be what tells the next from it.
      boolean otherRanks =
          Objects.requireNonNull(stored.manifest()).parts().size() != query.ranks();
      return sameCaptures || casesDiffer || otherRanks || !query.mayRepeat().getAsBoolean();
    } else if (asked) {
      return sameDirect || !query.mayRepeat().getAsBoolean();
    }
    // The job was between loops, so a call may be a sweep's next case, which looks like the last.
    return (sameCaptures && saved.contents() == call.contents())
        || (sameDirect && !query.mayRepeat().getAsBoolean());
  }

  /**
   * Gives the call a fresh number, unless the next stored loop has no sound manifest. That loop may
   * be the one called, so the call takes its number and then reports the damage.
   */
  private Match notFound(Query query, int fresh, String note) {
    Integer next = loops.ceilingKey(query.position());
    return next != null && Objects.requireNonNull(loops.get(next)).manifest() == null
        ? new Match(next, "", "")
        : new Match(fresh, note, "");
  }

  private Match fromAnotherClass(Query query, int fresh, StoredLoop last) {
    Match match = notFound(query, fresh, "");
    return match.loop() == fresh && !last.isFinished() && last.number() >= query.position()
        ? new Match(fresh, "", query.rules().otherCaller(last.number(), last.identity()))
        : match;
  }

  private static List<StoredLoop> filter(List<StoredLoop> loops, Predicate<StoredLoop> test) {
    return loops.stream().filter(test).toList();
  }

  private static StoredLoop last(List<StoredLoop> loops) {
    return loops.get(loops.size() - 1);
  }
}
