package mpjdev;

/** The superclass of {@code MPIException}, which a compiled program may name in a catch clause. */
public class MPJDevException extends xdev.XDevException {
  private static final long serialVersionUID = 1L;

  public MPJDevException() {}

  public MPJDevException(String message) {
    super(message);
  }

  public MPJDevException(Throwable cause) {
    super(cause);
  }
}
