package io.muster.mpi.core;

/** How a communicator's ranks are laid out. Immutable. */
public interface Topology {
  /** Returns how many ranks it has room for. */
  int size();
}
