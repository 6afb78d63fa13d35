package io.muster.actors.membership;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** What this JVM can tell of the machine it runs on, and of other processes there. */
public final class Machine {
  private Machine() {}

  /**
   * Returns a name that is equal for two JVMs if they share a kernel, a network namespace and a
   * namespace of process ids.
   */
  public static String identity(String host) {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip()
          + Files.readSymbolicLink(Path.of("/proc/self/ns/net"))
          + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
    } catch (IOException | UnsupportedOperationException notLinux) {
      return host;
    }
  }

  /**
   * A zombie, which has exited but has not been reaped by its parent, does not count as running.
   */
  static boolean isRunning(long pid) {
    try {
      String stat =
          Files.readString(Path.of("/proc/" + pid + "/stat"), StandardCharsets.ISO_8859_1);
      return "ZX".indexOf(stat.charAt(stat.lastIndexOf(')') + 2)) < 0;
    } catch (IOException | IndexOutOfBoundsException goneOrNotLinux) {
      return ProcessHandle.of(pid).map(ProcessHandle::isAlive).orElse(false);
    }
  }
}
