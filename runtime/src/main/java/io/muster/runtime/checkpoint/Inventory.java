package io.muster.runtime.checkpoint;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0's list of a job's checkpoints in a folder, and the rules for deleting them. It lists the
 * folder on first use and then follows its own commits, so a commit costs the same however many
 * loops the folder holds. After a death it is out of date, and a new one must take its place. One
 * thread uses it at a time.
 */
public final class Inventory {
  private final Storage storage;
  private final CheckpointFolder folder;
  private final JobRange range;
  private final int kept;

  /** The job's checkpoints with their files, newest first. */
  private final NavigableMap<CheckpointName, List<String>> committed =
      new TreeMap<>(CheckpointName.NEWEST_FIRST);

  private final Map<Integer, CheckpointName> lastOfLoop = new HashMap<>();

  /** The checkpoints that are not the last of their loop. Only these can become needless. */
  private final Set<CheckpointName> superseded = new HashSet<>();

  /** Files that have yet to be deleted. What a fault leaves of them goes with the next commit. */
  private final List<String> needless = new ArrayList<>();

  private final List<String> leftBehind = new ArrayList<>();
  private final List<String> marks = new ArrayList<>();
  private boolean listed;

  /** {@code kept} is how many of the latest checkpoints stay, beside the last one of each loop. */
  public Inventory(Storage storage, JobRange range, int kept) {
    this.storage = storage;
    this.folder = new CheckpointFolder(storage);
    this.range = range;
    this.kept = kept;
  }

  public CheckpointFolder folder() {
    return folder;
  }

  /** Returns the job's checkpoints, newest first. */
  public Collection<CheckpointName> committed() throws IOException {
    list();
    return committed.keySet();
  }

  private void list() throws IOException {
    if (listed) {
      return;
    }
    List<String> all = storage.list();
    all.stream().filter(file -> JobMarks.isMarkAbove(file, range.floor())).forEach(marks::add);
    CheckpointFolder.byCheckpoint(all)
        .forEach(
            (name, files) -> {
              if (range.leavesBehind(name)) {
                leftBehind.addAll(files);
              } else if (!files.contains(name.manifest())) {
                needless.addAll(files);
              } else if (range.has(name)) {
                committed.put(name, files);
                if (lastOfLoop.putIfAbsent(name.loop(), name) != null) {
                  superseded.add(name);
                }
              }
            });
    listed = true;
  }

  /**
   * Deletes the files that no checkpoint needs, such as those of a commit that never finished. No
   * rank may be writing a checkpoint.
   */
  public void deleteNeedless() throws IOException {
    list();
    folder.delete(needless);
    needless.clear();
  }

  /**
   * Deletes the checkpoints that this job has gone back behind, and the marks that call it
   * finished, so that a restart sees the same checkpoints as this job. It runs just before a
   * commit, so a job that commits nothing leaves the folder as it was.
   */
  void makeWay() throws IOException {
    list();
    folder.delete(leftBehind);
    leftBehind.clear();
    // A JVM that leaves early raises the flag while the job goes on.
    storage.delete(JobMarks.FINISHED);
    for (String mark : marks) {
      storage.delete(mark);
    }
    marks.clear();
  }

  /**
   * Deletes what a new checkpoint has made needless.
   *
   * @param previous the loop's last sound checkpoint before it; any in between was passed over
   */
  void onPublished(CheckpointName newest, int ranks, @Nullable CheckpointName previous)
      throws IOException {
    committed.put(newest, newest.files(ranks));
    CheckpointName before = lastOfLoop.put(newest.loop(), newest);
    if (before != null) {
      superseded.add(before);
    }
    // The folder may have been listed while this checkpoint was being written.
    needless.removeIf(file -> newest.equals(CheckpointName.ofFile(file)));
    long sound = previous == null ? 0 : previous.serial();
    for (CheckpointName name : List.copyOf(superseded)) {
      // An earlier result of this loop is of no use: with a higher limit, the loop resumes from
      // before its result.
      boolean replaced = name.position().finished() || name.position().equals(newest.position());
      if (name.loop() == newest.loop() && (name.serial() > sound || replaced)) {
        needless.addAll(remove(name));
      }
    }
    Set<CheckpointName> latest = Set.copyOf(committed.keySet().stream().limit(kept).toList());
    for (CheckpointName name : List.copyOf(superseded)) {
      if (name.loop() <= newest.loop() && !latest.contains(name)) {
        needless.addAll(remove(name));
      }
    }
    deleteNeedless();
  }

  void onFailed(CheckpointName name, int ranks) throws IOException {
    needless.addAll(name.files(ranks));
    needless.add(name.draft());
    deleteNeedless();
  }

  /** Deletes every checkpoint of a loop, the newest last. Nobody may be writing one. */
  public void deleteLoop(int loop) throws IOException {
    list();
    lastOfLoop.remove(loop);
    for (CheckpointName name : List.copyOf(committed.descendingKeySet())) {
      if (name.loop() == loop) {
        needless.addAll(remove(name));
      }
    }
    deleteNeedless();
  }

  private List<String> remove(CheckpointName name) {
    superseded.remove(name);
    return Objects.requireNonNull(committed.remove(name));
  }
}
