package mpi;

/** What an error does: {@link MPI#ERRORS_RETURN} throws it, and the other handlers end the job. */
public final class Errhandler {
  final boolean fatal;

  Errhandler(boolean fatal) {
    this.fatal = fatal;
  }
}
