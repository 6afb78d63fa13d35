package io.muster.bootstrap.control;

import io.muster.actors.profile.RankProfile;
import io.muster.actors.spec.Contact;
import io.muster.runtime.status.RankReport;
import io.muster.runtime.status.TraceEvent;
import java.util.List;

/** What a JVM tells its host's agent, which passes most of it on to the launcher. */
public sealed interface FromJvm {
  /** The handshake's purpose on the agent's port. */
  String PURPOSE = "agent";

  /** In place of a rank's id: the JVM as a whole. */
  int WHOLE_JVM = -1;

  /** The first message, sent before the program's {@code main} is called. */
  record Hello(int jvm) implements FromJvm {}

  /** The main class cannot be run. */
  record Unusable(String reason) implements FromJvm {}

  /** The program ends the whole job with this exit status, as MPI's {@code Abort} does. */
  record Aborted(int status, String stackTrace) implements FromJvm {}

  /**
   * The program has called Muster, and this JVM's ports are open. Settings come along because the
   * program may have changed them.
   *
   * @param service whether it called {@code start} rather than {@code run}
   */
  record Register(
      Contact contact,
      JobFingerprint terms,
      boolean service,
      String sharedMemoryDir,
      long silenceMillis,
      long joinMillis)
      implements FromJvm {}

  /** Answers a ping. */
  record Pong() implements FromJvm {}

  /** This JVM does not hear from those JVMs. */
  record Silent(List<Integer> jvms) implements FromJvm {}

  /** This JVM's dials to a peer keep failing, for this reason. */
  record DialFailed(String why) implements FromJvm {}

  /**
   * A rank's program, or {@code main}, threw.
   *
   * @param consequence whether the exception only reports another rank's failure
   * @param outOfHeap whether a lack of heap is among its causes
   */
  record Threw(int rankId, boolean consequence, boolean outOfHeap, String stackTrace)
      implements FromJvm {}

  /** This was thrown within the JVM's runtime, which cannot go on. */
  record Failed(String stackTrace) implements FromJvm {}

  /** A rank called {@code crash}; the whole JVM halts if that was its only rank. */
  record Crashed(int rankId) implements FromJvm {}

  /** A survivor has dealt with that JVM's death. */
  record Handled(int jvm) implements FromJvm {}

  /** Asks which JVMs have been given a newcomer. */
  record ListNewcomers(List<Integer> deadJvms) implements FromJvm {}

  /** Something to tell the user, once for the job. */
  record Warn(String message) implements FromJvm {}

  /** Asks for a JVM for each id. */
  record Spawn(String requestId, List<Integer> ids, byte[] pendingGroup, List<Integer> deadJvms)
      implements FromJvm {}

  /** The run has ended, with this failure or, if it is empty, with none. */
  record Concluded(String failure) implements FromJvm {}

  /** This newcomer is done and leaves, so its conclusion says nothing of the run. */
  record Released() implements FromJvm {}

  /** This JVM has withdrawn from the job in order. */
  record Left() implements FromJvm {}

  /** The JVM's shutdown hooks are running, and the line may close before the process ends. */
  record Exiting() implements FromJvm {}

  /** Rank 0's JVM, on another host, waits for more of the launcher's standard input. */
  record WantsInput() implements FromJvm {}

  /** Answers a {@code Query} with what the ranks are doing. */
  record Reports(long query, List<RankReport> reports) implements FromJvm {}

  /**
   * The first answer to a {@code Query}. It is separate from {@code Reports}, which may have to
   * wait for the runtime's lock.
   */
  record Inspected(long query, JvmReport report) implements FromJvm {}

  /** More of the timeline. */
  record Trace(List<TraceEvent> events) implements FromJvm {}

  /** All of the profile so far, and how long the garbage collector has paused the JVM. */
  record Profile(List<RankProfile> ranks, long pausedMillis) implements FromJvm {}

  /** The job has a checkpoint folder, so the stop signals are to make it save and stop. */
  record CatchesSignals(long graceMillis) implements FromJvm {}

  /** This JVM has caught a stop signal. */
  record Signalled(int number) implements FromJvm {}

  /** The job has stopped at a checkpoint. */
  record Stopped() implements FromJvm {}
}
