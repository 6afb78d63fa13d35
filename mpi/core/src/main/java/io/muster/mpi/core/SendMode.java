package io.muster.mpi.core;

/** When a send is complete. MPI's ready mode is the standard one here. */
public enum SendMode {
  /** When its buffer is free. */
  STANDARD,
  /** When a receive has matched it, too. */
  SYNCHRONOUS,
  /** At once, since it sends a copy. */
  BUFFERED
}
