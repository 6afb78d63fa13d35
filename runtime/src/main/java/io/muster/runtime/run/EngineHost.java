package io.muster.runtime.run;

import io.muster.runtime.barrier.BarrierOwner;
import io.muster.runtime.checkpoint.CheckpointHost;
import io.muster.runtime.group.Death;
import io.muster.runtime.membership.MembershipMessage;
import io.muster.runtime.membership.RosterEntry;
import io.muster.runtime.termination.OtherThreads;

/**
 * What the {@link Engine} needs of the actors that host it. Every call is made under the lock, and
 * none may block or call back.
 */
public interface EngineHost {
  long nanoTime();

  /** Opens the link to a JVM, and attaches it to the transport when it is ready. */
  void dial(int jvm);

  /** A JVM has been admitted to an elastic job, and will start soon. */
  void onEnrolled(RosterEntry entry);

  /** Reports a death to a rank, by {@link RankRun#learn}, once that rank is ready for it. */
  void announce(RankRun rankRun, Death death);

  /** Runs a rank's program, after the deaths announced to it so far. */
  void start(RankRun rankRun);

  /** The rank is gone for good: interrupts its programs and frees its actor. */
  void retire(LocalRank localRank);

  /** Interrupts the threads that run a rank's program and its tasks for one run. */
  void interrupt(RankRun rankRun);

  BarrierOwner startOwner(BarrierOwner.Spec spec);

  void onMessage(int jvm, MembershipMessage message);

  /** A survivor has dealt with the death of a rank in that JVM. */
  void onHandled(int jvm);

  /** Returns a mark that tells threads started from now on from older ones. */
  long threadMark();

  /** Looks for threads, other than those that wait in Muster, that might yet make a call. */
  OtherThreads otherThreads(long threadMark);

  /** Returns where a thread stands in the user's code. */
  Whereabouts whereIs(Thread thread);

  /**
   * Returns what to give a rank's code for an object such as a communicator. That is the object
   * itself, except in the test kit, which wraps it to count its calls.
   */
  default Object expose(RankRun rankRun, Object handle) {
    return handle;
  }

  String hostOf(int jvm);

  void warn(String message);

  /** Only this method and {@link #nanoTime} may be called without the lock. */
  CheckpointHost checkpoints();
}
