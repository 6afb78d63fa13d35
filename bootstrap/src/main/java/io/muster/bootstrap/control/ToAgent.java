package io.muster.bootstrap.control;

import io.muster.actors.membership.Peer;
import java.util.List;

/** What the launcher tells the agent of one host. */
public sealed interface ToAgent {
  /**
   * Answers {@code Hello}.
   *
   * @param host the agent's index among the job's hosts
   * @param jvms how many JVMs the job starts with on this host, which share its memory
   * @param classPath as this host sees it
   * @param defaultFlags for the JVMs, unless the user's options on this host say otherwise
   * @param environment further variables for the JVMs, as {@code NAME=VALUE}
   * @param watched whether to ping the JVMs and kill a silent one; false if the job's only JVM is
   *     on the launcher's host
   * @param wholeLines whether several JVMs print to the console
   * @param output what the launcher's standard output leads to
   */
  record Startup(
      String jobId,
      int host,
      int hosts,
      int jvms,
      String classPath,
      String mainClass,
      List<String> defaultFlags,
      List<String> environment,
      boolean watched,
      boolean wholeLines,
      Destination output,
      Destination error,
      long silenceMillis)
      implements ToAgent {}

  /**
   * Start a JVM, and give it the startup message when it calls.
   *
   * @param flags the user's JVM flags
   * @param debugged whether those flags make it wait for a debugger
   */
  record Start(int jvm, List<String> flags, boolean debugged, ToJvm.Startup startup)
      implements ToAgent {}

  record Forward(int jvm, ToJvm message) implements ToAgent {}

  record Kill(int jvm) implements ToAgent {}

  /**
   * Asks an agent on another host for a sign of life.
   *
   * @param leaseMillis its JVMs may run for this long after its previous answer
   */
  record Ping(long nanos, long leaseMillis) implements ToAgent {}

  /** The job has formed, and these agents are to form its cluster. */
  record Form(List<Peer> members) implements ToAgent {}

  /**
   * Down that host's member, whose JVMs can no longer be running.
   *
   * @param notices for this host's JVMs, once the cluster has removed it
   */
  record Down(int host, List<ToJvm.Dead> notices) implements ToAgent {}

  /**
   * The job is over: end every JVM, and leave nothing behind.
   *
   * @param early whether it was cut short, and so takes the programs' own child processes along
   */
  record Finish(boolean early) implements ToAgent {}
}
