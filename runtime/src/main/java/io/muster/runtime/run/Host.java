package io.muster.runtime.run;

import io.muster.runtime.barrier.Owner;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.recovery.MembershipSignal;

/**
 * What the {@link Engine} needs of the actors that host it. Every call is made under the lock, and
 * none may block or call back.
 */
public interface Host {
  long nanoTime();

  /** Opens the link to a JVM, and attaches it to the transport when it is ready. */
  void dial(int jvm);

  /** Reports a death to a rank, by {@link Participant#learn}, once that rank is ready for it. */
  void announce(Participant participant, Death death);

  /** Runs a rank's program, after the news announced to it so far. */
  void start(Participant participant);

  /** The rank is gone for good: interrupts its programs and frees its actor. */
  void retire(Resident resident);

  Owner startOwner(Owner.Spec spec);

  void onSignal(int jvm, MembershipSignal signal);

  /** A survivor has dealt with the death of a rank in that JVM. */
  void onHandled(int jvm);

  /** Returns a mark that tells threads started from now on from older ones. */
  long threadMark();

  /** Looks for threads, other than those that wait in Muster, that might yet make a call. */
  Doubt doubt(long threadMark);

  /** Returns a thread's innermost line of user code, or an empty string. */
  String lineOf(Thread thread);

  String hostOf(int jvm);

  void warn(String message);
}
