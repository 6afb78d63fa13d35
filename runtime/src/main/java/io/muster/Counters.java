package io.muster;

/** One JVM's counters at one moment. Totals count from the start of the job. */
public interface Counters {
  /** Returns the messages sent, Muster's own included. */
  long messagesSent();

  /** Returns the messages received, Muster's own included. */
  long messagesReceived();

  /** Returns the payload bytes sent. */
  long bytesSent();

  /** Returns the payload bytes received. */
  long bytesReceived();

  /** Returns the messages that now wait for room on a link. */
  long queuedSends();

  /** Returns the receives that now wait for a message. */
  long pendingReceives();

  /** Returns the messages that now wait for a receive. */
  long unreceivedMessages();

  /** Returns the tasks and callbacks that are now queued or running. */
  long pendingTasks();

  /** Returns the JVMs declared dead, plus the ranks of this JVM that crashed. */
  long deaths();

  /** Returns the shrinks, spawns and repairs completed, summed over this JVM's ranks. */
  long recoveries();
}
