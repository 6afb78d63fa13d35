package io.muster;

/**
 * One JVM's counters at one moment. Totals count from the start of the job. Immutable; no method
 * throws.
 */
public interface Counters {
  /** Local: returns the messages sent, Muster's own included. */
  long messagesSent();

  /** Local: returns the messages received, Muster's own included. */
  long messagesReceived();

  /** Local: returns the payload bytes sent. */
  long bytesSent();

  /** Local: returns the payload bytes received. */
  long bytesReceived();

  /** Local: returns the messages that now wait for room on a link. */
  long queuedSends();

  /** Local: returns the receives that now wait for a message. */
  long pendingReceives();

  /** Local: returns the messages that now wait for a receive. */
  long unreceivedMessages();

  /** Local: returns the tasks and callbacks that are now queued or running. */
  long pendingTasks();

  /** Local: returns the JVMs declared dead, plus the ranks of this JVM that crashed. */
  long deaths();

  /** Local: returns the shrinks, spawns and repairs completed, summed over this JVM's ranks. */
  long recoveries();

  /** Local: returns the calls that this JVM began and that have ended, in any way. */
  long calls();

  /** Local: returns how many of those calls failed or were stopped. */
  long failedCalls();

  /** Local: returns the time that those calls took, in nanoseconds. */
  long callNanos();

  /** Local: returns the runs and calls that now count against {@code muster.max-calls}. */
  long activeCalls();
}
