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
 * @param debugged whether a debugger holds it
 */
record Activity(long cpuMillis, boolean debugged) {
  private static final boolean LINUX = new File("/proc/self/task").exists();

  /**
   * The start of the name of the JDK's thread "JDWP Command Reader", which runs while a debugger is
   * attached.
   */
  private static final String ATTACHED_THREAD = "JDWP Co";

  /** The same for "JDWP Transport Listener", which runs while none is. */
  private static final String LISTENING_THREAD = "JDWP Tr";

  /** The state of a process that a native debugger, such as gdb, has stopped. */
  private static final String TRACED_STATE = "State:\tt";

  /** Only Linux shows a debugger. Elsewhere, a JVM that was started for one counts as held. */
  static Activity of(ProcessHandle jvm, boolean startedForDebugger) {
    List<String> status = Cgroups.linesOf(Path.of("/proc/" + jvm.pid() + "/status"));
    return new Activity(
        jvm.info().totalCpuDuration().orElse(Duration.ZERO).toMillis(),
        status.stream().anyMatch(line -> line.startsWith(TRACED_STATE))
            || (LINUX ? hasThread(jvm, ATTACHED_THREAD) : startedForDebugger));
  }

  static boolean isOpenToDebugger(ProcessHandle jvm) {
    return !LINUX || hasThread(jvm, LISTENING_THREAD) || hasThread(jvm, ATTACHED_THREAD);
  }

  private static boolean hasThread(ProcessHandle jvm, String name) {
    File[] threads = new File("/proc/" + jvm.pid() + "/task").listFiles();
    for (File thread : threads == null ? new File[0] : threads) {
      if (Cgroups.linesOf(thread.toPath().resolve("comm")).stream()
          .anyMatch(line -> line.startsWith(name))) {
        return true;
      }
    }
    return false;
  }
}
