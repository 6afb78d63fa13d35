package io.muster.runtime.recovery;

import io.muster.runtime.signal.Signal;
import java.util.List;

/** What JVMs say to each other about who is in the job. */
public sealed interface MembershipSignal extends Signal {
  /** The sender leaves the job in order. */
  record Goodbye() implements MembershipSignal {}

  /** The sender has seen a JVM's process end. */
  record Proof(int jvm, String how) implements MembershipSignal {}

  /** Asks for consent to go on without some silent JVMs. */
  record Exclude(int attempt, List<Integer> jvms) implements MembershipSignal {}

  record Consent(int attempt) implements MembershipSignal {}
}
