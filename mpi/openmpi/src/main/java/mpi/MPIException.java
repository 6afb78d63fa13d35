package mpi;

/** The failure of an MPI call whose error handler is {@link MPI#ERRORS_RETURN}. */
public final class MPIException extends Exception {
  private static final long serialVersionUID = 1L;

  private final int errorClass;

  MPIException(int errorClass, String message, Throwable cause) {
    super(message, cause);
    this.errorClass = errorClass;
  }

  /** Creates one whose code and class are 0. */
  public MPIException(String message) {
    super(message);
    errorClass = 0;
  }

  /** Creates one whose code and class are 0, around its cause. */
  public MPIException(Throwable cause) {
    super(cause);
    errorClass = 0;
  }

  /** Returns the error's code, which is always its class. */
  public int getErrorCode() {
    return errorClass;
  }

  /** Returns the kind of error, such as {@link MPI#ERR_RANK}. */
  public int getErrorClass() {
    return errorClass;
  }
}
