package io.muster.runtime.file;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The temporary files and folders of this JVM's writes in progress, to be deleted if the JVM ends
 * first. The JDK's list for {@link java.io.File#deleteOnExit} does that after all shutdown hooks,
 * so a hook may still finish a write. Thread-safe.
 */
public final class UnfinishedFiles {
  /** The JDK's list never shrinks, so only this many writes join it before an exit is known. */
  private static final int MAX_WRITES_LISTED = 10_000;

  /** The paths of each write, every folder before its files. */
  private static final List<List<Path>> WRITES = new CopyOnWriteArrayList<>();

  private static int listed;
  private static boolean exiting;
  private static boolean abandoned;

  private UnfinishedFiles() {}

  /** Call it before any of the paths exists. */
  static synchronized void add(List<Path> paths) throws IOException {
    if (abandoned) {
      throw new IOException("its JVM is being stopped");
    } else if (exiting || listed < MAX_WRITES_LISTED) {
      listed++;
      deleteOnExit(paths);
    }
    WRITES.add(paths);
  }

  /** Deletes whichever of the paths exist. They need not have been added. */
  static void delete(List<Path> paths) {
    for (int i = paths.size() - 1; i >= 0; i--) {
      try {
        Files.deleteIfExists(paths.get(i));
      } catch (IOException ignored) {
        // The write has failed already, for a reason that says more.
      }
    }
    WRITES.remove(paths);
  }

  /** For a shutdown hook: lifts the bound on the JDK's list. */
  public static synchronized void onExit() {
    exiting = true;
    WRITES.forEach(UnfinishedFiles::deleteOnExit);
  }

  /** For a JVM that is about to be killed: deletes the files now, and refuses further writes. */
  public static void abandon() {
    synchronized (UnfinishedFiles.class) {
      abandoned = true;
    }
    WRITES.forEach(UnfinishedFiles::delete);
  }

  /** The JDK deletes in reverse order. */
  private static void deleteOnExit(List<Path> paths) {
    paths.forEach(path -> path.toFile().deleteOnExit());
  }
}
