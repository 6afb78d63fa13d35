package io.muster.mpi.core;

/** A reduction's function that works on whole items, as a user's function in MPI does. */
@FunctionalInterface
public interface Combiner {
  /**
   * Replaces each item of {@code inOut} with the item of {@code in} combined with it. {@code in}
   * comes from the lower ranks. Both have the same count and type.
   */
  void combine(Data in, Data inOut);
}
