package io.muster.mpi.core;

import io.muster.MismatchException;
import org.jspecify.annotations.Nullable;

/** A failed MPI call. A dialect turns it into its own {@code MPIException}. */
public final class MpiError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorClass errorClass;

  public MpiError(ErrorClass errorClass, @Nullable String message, @Nullable Throwable cause) {
    super(message, cause);
    this.errorClass = errorClass;
  }

  /**
   * Gives an error class to whatever a call of the core has thrown, Muster's own exceptions too.
   */
  public static MpiError of(RuntimeException thrown) {
    if (thrown instanceof MpiError error) {
      return error;
    }
    ErrorClass errorClass =
        thrown instanceof MismatchException
            ? ErrorClass.TRUNCATE
            : thrown instanceof IllegalArgumentException ? ErrorClass.ARG : ErrorClass.OTHER;
    return new MpiError(errorClass, thrown.getMessage(), thrown);
  }

  /** Returns the error of a call that Muster leaves out. */
  public static MpiError leftOut(String call, String instead) {
    return ErrorClass.UNSUPPORTED_OPERATION.error("Muster does not provide %s; %s", call, instead);
  }

  public ErrorClass errorClass() {
    return errorClass;
  }
}
