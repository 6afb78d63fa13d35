package mpi;

/** A failed call. It is unchecked, and its cause is what Muster threw, if anything. */
public class MPIException extends mpjdev.MPJDevException {
  private static final long serialVersionUID = 1L;

  public MPIException() {}

  public MPIException(String message) {
    super(message);
  }

  public MPIException(Throwable cause) {
    super(cause);
  }
}
