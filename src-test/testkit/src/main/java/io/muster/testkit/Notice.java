package io.muster.testkit;

/** What one JVM of a {@link MusterTestKit} hears or does. JVMs have the kit's numbers. */
public sealed interface Notice {
  /** Another JVM is in the job. At the start there is one for each, in order. */
  record Joined(int jvm) implements Notice {}

  /** Another JVM has closed its job in order. */
  record Left(int jvm) implements Notice {}

  /** Another JVM has been silent for {@code muster.silence-timeout}, so a vote begins. */
  record Unreachable(int jvm) implements Notice {}

  /** Another JVM has been declared dead, with all its ranks. */
  record JvmDied(int jvm) implements Notice {}

  /** A rank has died in a JVM that lives on. Other JVMs hear of it only during a run. */
  record RankDied(int rank) implements Notice {}

  /**
   * A layer of this JVM has stopped. They stop in the order {@code ranks}, {@code workers}, {@code
   * barriers}, {@code membership}, {@code transport}.
   */
  record LayerStopped(String layer) implements Notice {}
}
