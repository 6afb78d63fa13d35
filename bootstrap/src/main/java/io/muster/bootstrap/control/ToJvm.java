package io.muster.bootstrap.control;

import io.muster.actors.spec.Contact;
import io.muster.runtime.recovery.Spawner;
import java.util.List;

/** What a JVM hears from its host's agent, most of which comes from the launcher. */
public sealed interface ToJvm {

  /** A setting from the command line. */
  record Choice(String key, String value) {}

  /**
   * Answers {@code Hello}.
   *
   * @param rankIds the ranks it founds the job with; none for a spare or a newcomer
   * @param jvms how many JVMs found the job
   * @param listing the job's file for {@code muster status}; empty on other hosts
   * @param address where its peers reach it by default; empty if it never has any
   */
  record Startup(
      String jobId,
      String host,
      List<Integer> rankIds,
      int jvms,
      String address,
      List<Choice> settings,
      List<String> arguments,
      boolean tagOutput,
      boolean tracing,
      boolean profiling,
      String listing)
      implements ToJvm {}

  /** Every founder has registered, so the job has formed. */
  record Begin(List<Contact> founders) implements ToJvm {}

  /** A spare or a newcomer has registered. */
  record Admit(Contact joiner) implements ToJvm {}

  /** That JVM has ended, or can no longer be running. */
  record Dead(int jvm, String cause) implements ToJvm {}

  /** That JVM has left in order. */
  record Withdrawn(int jvm) implements ToJvm {}

  /** Gives a spare or a newcomer its rank. */
  record Assign(Spawner.Assignment assignment) implements ToJvm {}

  /** Answers {@code Spawn} with placements, or else with a refusal that is not empty. */
  record Placed(String requestId, List<Spawner.Placement> placements, String refusal)
      implements ToJvm {}

  /** Answers {@code ListNewcomers}. */
  record Newcomers(List<Integer> jvms) implements ToJvm {}

  /** Asks for a sign of life. */
  record Ping() implements ToJvm {}

  /**
   * The JVM halts at this {@link System#nanoTime}, unless a later lease comes first. There is none
   * on the launcher's own host, where the launcher can kill it.
   */
  record Lease(long expiryNanos) implements ToJvm {}

  /** Asks what the JVM's ranks are doing, and perhaps for their stacks. */
  record Query(long id, boolean stacks) implements ToJvm {}

  /** The job is over: exit, running the program's shutdown hooks. */
  record Stop() implements ToJvm {}

  /** Stop at a checkpoint after the current step. */
  record SaveAndStop() implements ToJvm {}
}
