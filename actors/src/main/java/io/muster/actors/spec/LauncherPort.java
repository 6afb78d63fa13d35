package io.muster.actors.spec;

import io.muster.runtime.recovery.Spawner;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The launcher, as a JVM that it started sees it. Any thread may call; no call may block. */
public interface LauncherPort extends Spawner {
  /**
   * The given JVMs have been silent for {@code muster.silence-timeout}. The launcher decides who
   * goes, kills them, and tells the rest through {@code Node.provenDead}. Repeated while it lasts.
   */
  void silent(Set<Integer> jvms);

  /** A rank's program threw, in a job from {@code Muster.run}. */
  void threw(int rankId, Throwable cause);

  /**
   * This JVM's runtime cannot go on, and its ranks are about to fail. If the cause is a full heap,
   * it ends the JVM at once, allocating nothing.
   */
  void failed(Throwable cause);

  /** A rank that shares this JVM with others called {@code crash}. */
  void crashed(int rankId);

  /** This JVM's only rank called {@code crash}: ends the JVM as a kill would. Never returns. */
  void halt();

  /** A survivor here acknowledged, shrank away or repaired the death of this JVM's ranks. */
  void handled(int jvm);

  /** Tells the user something once for the whole job, however many JVMs say the same. */
  void warn(String message);

  /**
   * Gives the cause of a dial that keeps failing. The launcher prints it only if it ends a JVM for
   * being cut off, since every dial to a lost host fails too.
   */
  void dialFailed(String why);

  /** Returns the program's main class, followed by its arguments. */
  List<String> command();

  /** The job has a checkpoint folder, so a signal to the launcher is to make it save and stop. */
  void catchesSignals(Duration grace);

  /** This JVM has caught a stop signal itself. */
  void signalled(int number);

  /** The job has stopped at a checkpoint, and this JVM is about to exit. */
  void stopped();
}
