package io.muster.bootstrap.launched;

import io.muster.actors.link.SharedMemoryFile;
import java.nio.file.Path;

/** Run on another host after a job, to delete what a JVM that was killed there left behind. */
public final class Sweeper {
  private Sweeper() {}

  /** Takes the job's id, then its shared-memory folders. */
  public static void main(String[] args) {
    for (int i = 1; i < args.length; i++) {
      SharedMemoryFile.sweep(Path.of(args[i]), args[0]);
    }
  }
}
