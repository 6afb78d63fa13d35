package io.muster.bootstrap.process;

import io.muster.actors.checkpoint.SchedulerSignals;
import io.muster.actors.checkpoint.StopSignals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Keeps the processes between the launcher and the ranks alive through a stop signal. A scheduler
 * may signal any of a job's processes, or all, and the job can save only while its hosts stay
 * connected. So on another host each process passes the signal on towards the agent, which tells
 * the launcher, and the launcher decides what it means.
 */
public final class Signals {
  private static final String NAMES = String.join(" ", SchedulerSignals.NAMES);

  /** Shell text that frees SIGUSR2 in the JVMs that the shell starts, as the muster script does. */
  public static final String FREE_USR2 =
      "[ ! -d /proc/self ] || export %1$s=${%1$s:-%2$s};"
          .formatted(SchedulerSignals.HOTSPOT_VARIABLE, SchedulerSignals.FREE_SIGNAL);

  private Signals() {}

  /** From now on this process catches the stop signals, and the listener gets their numbers. */
  public static void listen(IntConsumer listener) {
    try {
      StopSignals.add(listener);
    } catch (IllegalStateException expected) {
      // A JVM with -Xrs catches none. That matters only with a checkpoint folder, which is refused.
    }
  }

  /** Sends a signal to a child of this process. Java itself can send only SIGTERM and SIGKILL. */
  public static void send(int number, long pid) {
    try {
      new ProcessBuilder("sh", "-c", "kill -" + number + " " + pid).start();
    } catch (IOException expected) {
      // The host can start no process. Any other process of the job may still get the signal.
    }
  }

  /** Returns a command that runs this one with the stop signals ignored. */
  public static List<String> ignoring(List<String> command) {
    List<String> words =
        new ArrayList<>(List.of("sh", "-c", "trap '' " + NAMES + "; exec \"$@\"", "sh"));
    words.addAll(command);
    return words;
  }

  /**
   * Returns shell text that runs a command, passes the stop signals on to it, and exits with its
   * status. A shell runs a trap only between commands or during {@code wait}. So the text starts
   * the command in the background and waits for it, and waits again whenever a trap has ended the
   * wait.
   */
  public static String passingOn(String command) {
    return "exec 4<&0; (%s <&4 4<&-) & p=$!; for n in %s; do trap \"t=1; kill -s $n $p\" $n; done;"
            .formatted(command, NAMES)
        + " while t=; wait $p; s=$?; [ -n \"$t\" ] && [ $s -gt 128 ]; do :; done; exit $s";
  }
}
