package io.muster.runtime.control;

/** What every protocol of a communicator is told. */
public interface Protocol {
  /** A member has died. This is called once for each dead member. */
  void onDeath(int rank);

  /** The communicator is revoked or over: fail all that is pending, and let go of all memory. */
  void onEnd(RuntimeException cause);
}
