package io.muster.bootstrap.launcher;

import io.muster.actors.link.SharedMemoryFile;
import io.muster.bootstrap.launched.Sweeper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Deletes the shared-memory files of JVMs that did not leave in order, on every host it can. */
final class Leftovers {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private Leftovers() {}

  static void sweep(Supervisor supervisor, String jobId) throws InterruptedException {
    Set<String> dirs = supervisor.sharedMemoryDirs();
    Map<String, Site> untidy = new LinkedHashMap<>();
    synchronized (supervisor) {
      for (Jvm jvm : supervisor.jvms()) {
        if (jvm.contact != null && !jvm.left && !jvm.leaseExpired) {
          untidy.put(jvm.site.name(), jvm.site);
        }
      }
    }
    dirs.forEach(dir -> SharedMemoryFile.sweep(Path.of(dir), jobId));
    List<Process> sweepers = new ArrayList<>();
    for (Site site : untidy.values()) {
      if (site.isRemote()) {
        List<String> command = new ArrayList<>();
        command.addAll(List.of(site.jdk().java(), "-XX:-UsePerfData", "-cp", site.classPath()));
        command.addAll(List.of(Sweeper.class.getName(), jobId));
        command.addAll(dirs);
        try {
          sweepers.add(
              new ProcessBuilder(site.run(command))
                  .redirectErrorStream(true)
                  .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                  .start());
        } catch (IOException expected) {
          // The job's result stands, and the host may be out of reach.
        }
      }
    }
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (Process sweeper : sweepers) {
      sweeper.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      sweeper.destroyForcibly();
    }
  }
}
