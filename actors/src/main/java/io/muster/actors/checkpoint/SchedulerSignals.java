package io.muster.actors.checkpoint;

import java.util.List;
import java.util.Map;

/** The signals by which schedulers warn a job, and what each means in a given environment. */
public final class SchedulerSignals {
  /** Slurm and Kubernetes warn with SIGTERM or SIGUSR1, and LSF and Grid Engine with SIGUSR2. */
  public static final List<String> NAMES = List.of("TERM", "USR1", "USR2");

  /** HotSpot pauses its own threads with SIGUSR2, unless this variable names another signal. */
  public static final String HOTSPOT_VARIABLE = "_JAVA_SR_SIGNUM";

  /** A real-time signal of Linux that neither the C library nor the JDK uses. */
  public static final String FREE_SIGNAL = "40";

  private static final String LINUX_USR2 = "12";

  private SchedulerSignals() {}

  /**
   * Returns the signals that a JVM which was started in this environment can catch without harm.
   */
  static List<String> catchable(Map<String, String> environment) {
    String hotSpots = environment.getOrDefault(HOTSPOT_VARIABLE, "");
    return hotSpots.isEmpty() || hotSpots.equals(LINUX_USR2) ? List.of("TERM", "USR1") : NAMES;
  }

  /**
   * Tells whether a signal asks the job to save and stop. Grid Engine sends SIGUSR1 before it
   * suspends a job that will go on. The {@code muster} script recognizes it by the same variables.
   */
  static boolean asksToStop(String name, Map<String, String> environment) {
    boolean gridEngine =
        environment.containsKey("PE_HOSTFILE")
            || (environment.containsKey("SGE_ROOT") && environment.containsKey("JOB_ID"));
    return !(gridEngine && name.equals("USR1"));
  }
}
