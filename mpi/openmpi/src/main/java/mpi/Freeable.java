package mpi;

/** A handle that the program gives back when it no longer needs it. */
public interface Freeable {
  /** Gives the handle back. It cannot be used afterwards. */
  void free() throws MPIException;
}
