package io.muster.runtime.termination;

/** What keeps a standstill from being a certain deadlock, from nothing to the most. */
public enum OtherThreads {
  NONE,
  /** A thread from before the run is active. It may have been handed a communicator. */
  OLDER_THREAD,
  /** A thread that started during the run is active. */
  PROGRAM_THREAD
}
