package io.muster.bootstrap.agent;

import io.muster.actors.system.Cgroups;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What the operating system shows of a JVM that does not answer.
 *
 * @param cpuMillis the processor time that it has used since it started
 * @param debugged whether a debugger holds it, which only Linux shows
 */
record Activity(long cpuMillis, boolean debugged) {
  /** The JDK runs this thread while a Java debugger is attached. Linux cuts names at 15 bytes. */
  private static final String ATTACHED_THREAD = "JDWP Command Re";

  /** The state of a process that a native debugger, such as gdb, has stopped. */
  private static final String TRACED_STATE = "State:\tt";

  static Activity of(ProcessHandle jvm) {
    List<String> status = Cgroups.linesOf(Path.of("/proc/" + jvm.pid() + "/status"));
    return new Activity(
        jvm.info().totalCpuDuration().orElse(Duration.ZERO).toMillis(),
        status.stream().anyMatch(line -> line.startsWith(TRACED_STATE))
            || hasThread(jvm, ATTACHED_THREAD));
  }

  private static boolean hasThread(ProcessHandle jvm, String name) {
    File[] threads = new File("/proc/" + jvm.pid() + "/task").listFiles();
    for (File thread : threads == null ? new File[0] : threads) {
      if (Cgroups.linesOf(thread.toPath().resolve("comm")).contains(name)) {
        return true;
      }
    }
    return false;
  }
}
