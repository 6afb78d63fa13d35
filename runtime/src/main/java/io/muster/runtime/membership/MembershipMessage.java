package io.muster.runtime.membership;

import io.muster.runtime.control.ControlMessage;

/** What JVMs say to each other about who is in the job. */
public sealed interface MembershipMessage extends ControlMessage {
  /** The sender leaves the job in order. */
  record Goodbye() implements MembershipMessage {}

  /** The sender has seen a JVM's process end, or is that JVM and has been cut off. */
  record Proof(int jvm, String how) implements MembershipMessage {}

  /**
   * The job goes on without a JVM, which may still be running. This message brings the news sooner
   * than the cluster's gossip does.
   */
  record Evicted(int jvm, String how) implements MembershipMessage {}

  /** Asks the receiver to try that JVM's port. */
  record CheckPort(int jvm) implements MembershipMessage {}

  /** The sender has just failed to connect to that JVM's port. */
  record PortClosed(int jvm) implements MembershipMessage {}
}
