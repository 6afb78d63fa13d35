package io.muster.runtime.checkpoint;

import io.muster.runtime.settings.Setting;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps the checkpoints of a job that has finished from the next job, with two kinds of empty file.
 * Each JVM of a job that finishes creates {@value #FINISHED}. Rank 0 of the next job renames it to
 * {@code NUMBER.set-aside}, which says that the checkpoints up to that number belong to an earlier
 * job. No checkpoint moves, so a kill at any moment leaves them all on one side of that line.
 */
public final class JobMarks {
  static final String FINISHED = "muster.finished";

  /**
   * Counts as a {@link #FINISHED} in the subfolder of every later run, so that one write marks them
   * all.
   */
  private static final String RUNS_FINISHED = "muster.runs-finished";

  private static final Pattern LINE = Pattern.compile("(\\d{8,18})\\.set-aside");
  private static final Pattern RUN_FOLDER = Pattern.compile("run-\\d+");

  private final Storage storage;
  private final CheckpointFolder folder;

  /**
   * What says that a job has finished with a folder.
   *
   * @param ofRuns whether it speaks for the subfolders of the job's later runs
   */
  public record Flag(Storage storage, boolean ofRuns) {
    public void raise() throws IOException {
      try (Storage.Output out = storage.create(file())) {
        out.sync();
      } catch (FileAlreadyExistsException expected) {
        // Every JVM of the job raises it, since any of them may die first.
      }
      storage.syncFolder();
    }

    /** The job has begun another run, so it has not finished after all. */
    public void lower() throws IOException {
      storage.delete(file());
    }

    private String file() {
      return ofRuns ? RUNS_FINISHED : FINISHED;
    }
  }

  public JobMarks(Storage storage) {
    this.storage = storage;
    this.folder = new CheckpointFolder(storage);
  }

  /** Returns the name of the subfolder for a job's later run. */
  public static String folderOfRun(long serial) {
    return "run-" + serial;
  }

  public boolean haveRunsFinished() throws IOException {
    return storage.exists(RUNS_FINISHED);
  }

  /** Gives each subfolder of a later run a flag of its own, if the last job has finished. */
  public void passFlagToRuns() throws IOException {
    if (haveRunsFinished()) {
      for (String file : storage.list()) {
        if (RUN_FOLDER.matcher(file).matches()) {
          new Flag(storage.subfolder(file), false).raise();
        }
      }
      storage.delete(RUNS_FINISHED);
      storage.syncFolder();
    }
  }

  /** Returns the highest number of the checkpoints that the next job will not resume from. */
  public long finishedUpTo() throws IOException {
    List<String> files = storage.list();
    return files.contains(FINISHED) ? Long.MAX_VALUE : lines(files).last();
  }

  /** Tells whether that main class with those arguments has left an unfinished job here. */
  public boolean holdsUnfinishedJobOf(List<String> command) throws IOException {
    long floor = finishedUpTo();
    for (CheckpointName name : folder.committed()) {
      try {
        LoopIdentity loop = folder.manifest(name).loop();
        return name.serial() > floor
            && loop.program().equals(command.get(0))
            && loop.arguments().equals(command.subList(1, command.size()));
      } catch (IOException damaged) {
        // An older manifest names the command too.
      }
    }
    return false;
  }

  /**
   * Chooses the checkpoints that a starting job goes on from. The caller must hold the folder.
   *
   * @param resume the value of {@code muster.checkpoint-resume}
   */
  public JobRange open(String resume) throws IOException {
    List<String> files = storage.list();
    NavigableSet<Long> lines = lines(files);
    List<Long> committed =
        CheckpointFolder.committed(files).stream().map(CheckpointName::serial).toList();
    long newest = committed.isEmpty() ? 0 : committed.get(0);
    NavigableMap<CheckpointName, List<String>> begun = CheckpointFolder.byCheckpoint(files);
    long last = Math.max(lines.last(), begun.isEmpty() ? 0 : begun.firstKey().serial());
    boolean finished = files.contains(FINISHED);
    if (resume.equals("none") || (resume.equals("auto") && finished)) {
      return setAside(lines, newest > lines.last() ? last : lines.last(), last);
    } else if (resume.equals("auto")) {
      return new JobRange(lines.last(), last, last);
    }
    long chosen = resume.equals("latest") ? newest : Long.parseLong(resume);
    if (!resume.equals("latest") && !committed.contains(chosen)) {
      throw new IOException(
          "%s is %s, but it holds no checkpoint of that number; `muster checkpoints` lists them"
              .formatted(Setting.CHECKPOINT_RESUME.key(), chosen));
    }
    return new JobRange(Objects.requireNonNullElse(lines.lower(chosen), 0L), chosen, last);
  }

  private JobRange setAside(NavigableSet<Long> lines, long floor, long last) throws IOException {
    if (floor > lines.last()) {
      new Flag(storage, false).raise();
      storage.rename(FINISHED, line(floor));
      lines.add(floor);
    } else {
      storage.delete(FINISHED);
    }
    storage.syncFolder();
    long older = Objects.requireNonNullElse(lines.lower(floor), 0L);
    if (older > 0) {
      folder.delete(
          CheckpointFolder.byCheckpoint(storage.list()).entrySet().stream()
              .filter(checkpoint -> checkpoint.getKey().serial() <= older)
              .flatMap(checkpoint -> checkpoint.getValue().stream())
              .toList());
      for (long each : lines.subSet(0L, false, older, true)) {
        storage.delete(line(each));
      }
    }
    return new JobRange(floor, last, last);
  }

  /** Tells whether a file says that checkpoints above {@code floor} belong to a finished job. */
  static boolean isMarkAbove(String file, long floor) {
    return file.equals(FINISHED) || lines(List.of(file)).last() > floor;
  }

  private static String line(long serial) {
    return String.format(Locale.ROOT, "%08d.set-aside", serial);
  }

  /** Returns the number in the name of each {@code set-aside} file, and 0. */
  private static NavigableSet<Long> lines(List<String> files) {
    NavigableSet<Long> lines = new TreeSet<>(List.of(0L));
    for (String file : files) {
      Matcher line = LINE.matcher(file);
      if (line.matches()) {
        lines.add(Long.parseLong(line.group(1)));
      }
    }
    return lines;
  }
}
