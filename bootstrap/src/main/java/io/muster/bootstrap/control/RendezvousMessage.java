package io.muster.bootstrap.control;

import io.muster.actors.spec.Contact;
import java.util.List;

/**
 * The rendezvous of JVMs that have no launcher. Each sends {@link Apply}; once all have, each gets
 * {@link Accepted}, opens its ports and sends {@link Ready}; once all are, each gets {@link
 * Formed}. {@code Apply} and {@code Refused} never change, so that any version can refuse any
 * other.
 */
public sealed interface RendezvousMessage {
  /** The handshake's purpose on the coordinator's port. */
  String PURPOSE = "rendezvous";

  /** Asks for this index in the job. */
  record Apply(int index, JobFingerprint terms) implements RendezvousMessage {}

  /** Turns a JVM away, at any point before the job has formed. */
  record Refused(String reason) implements RendezvousMessage {}

  /**
   * Every index is taken.
   *
   * @param jobId new for each incarnation of the job
   * @param coordinatorAddress where other hosts reach the coordinator's host; empty if there are
   *     none
   */
  record Accepted(String jobId, String coordinatorAddress) implements RendezvousMessage {}

  /** The sender's ports are open. */
  record Ready(Contact contact) implements RendezvousMessage {}

  /** The job begins. */
  record Formed(List<Contact> founders) implements RendezvousMessage {}

  /** The sender's time is up. The refusal that answers it says who is missing. */
  record GiveUp() implements RendezvousMessage {}

  /** The sender leaves the formed job in order. */
  record Goodbye() implements RendezvousMessage {}

  /**
   * Tells a coordinator that was restarted that its former job goes on in this JVM.
   *
   * @param endpoint where this JVM takes joins; empty if it ends with its one run
   */
  record StillRunning(int index, String endpoint) implements RendezvousMessage {}

  /** The job is running already, and can be joined through these members. */
  record Rejoin(List<String> endpoints) implements RendezvousMessage {}
}
