package io.muster.mpi.core;

/** When a send is complete. MPI's ready mode is the standard one here. */
public enum SendMode {
  /** The send is complete when the program may use its buffer again. */
  STANDARD,
  /** The send is complete when its buffer is free and a receive has matched it. */
  SYNCHRONOUS,
  /** The send is complete at once, since it sends a copy. */
  BUFFERED
}
