package io.muster.bootstrap.process;

import io.muster.actors.checkpoint.ProcessCheckpoints;

/** What the {@code muster} command exits with, and what the status of a JVM says. */
public final class ExitStatus {
  public static final int OK = 0;
  public static final int FAILED = 1;
  public static final int USAGE = 2;
  public static final int STOPPED = ProcessCheckpoints.STOPPED_STATUS;

  /** The status of a rank's JVM whose heap is too full for it to send a report. */
  public static final int OUT_OF_HEAP = 119;

  public static final int TIMED_OUT = 124;
  public static final int KILLED = 137;
  public static final int BROKEN_PIPE = 141;

  /** From {@code ssh}: it failed itself, and knows nothing of the command. */
  public static final int SSH_FAILED = 255;

  public static final String HEAP_HINT = "-J-Xmx sets the heap of each JVM, as in -J-Xmx4g";

  private static final int SIGNALLED = 128;
  private static final int LAST_SIGNAL = 64;

  private ExitStatus() {}

  public static int ofSignal(int number) {
    return SIGNALLED + number;
  }

  public static boolean isSignal(int status) {
    return status > SIGNALLED && status <= SIGNALLED + LAST_SIGNAL;
  }

  /** Returns words that follow the name of a process. */
  public static String describe(int status) {
    return isSignal(status)
        ? "was killed by signal " + (status - SIGNALLED)
        : "exited with status " + status;
  }
}
