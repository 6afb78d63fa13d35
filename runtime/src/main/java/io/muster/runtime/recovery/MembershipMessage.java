package io.muster.runtime.recovery;

import io.muster.runtime.control.ControlMessage;
import java.util.List;

/** What JVMs say to each other about who is in the job. */
public sealed interface MembershipMessage extends ControlMessage {
  /** The sender leaves the job in order. */
  record Goodbye() implements MembershipMessage {}

  /** The sender has seen a JVM's process end. */
  record Proof(int jvm, String how) implements MembershipMessage {}

  /** Asks for consent to go on without some silent JVMs. */
  record Exclude(int attempt, List<Integer> jvms) implements MembershipMessage {}

  record Approve(int attempt) implements MembershipMessage {}
}
