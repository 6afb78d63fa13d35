package io.muster.runtime.termination;

/**
 * Which other threads are active while all of a run's threads wait. Such a thread might still make
 * a call, so each later constant makes a deadlock less certain.
 */
public enum OtherThreads {
  NONE,
  /** A thread from before the run is active. It may have been handed a communicator. */
  OLDER_THREAD,
  /** A thread that started during the run is active. */
  PROGRAM_THREAD
}
