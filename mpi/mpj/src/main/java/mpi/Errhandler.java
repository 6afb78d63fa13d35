package mpi;

/** One of the two handlers in {@link MPI}. Errors are thrown, whichever is set. */
public class Errhandler {
  Errhandler() {}
}
