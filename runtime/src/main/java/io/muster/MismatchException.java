package io.muster;

import org.jspecify.annotations.Nullable;

/** Ranks disagree on a collective call, or a message does not fit the receive that matched it. */
public final class MismatchException extends MusterException {
  private static final long serialVersionUID = 1L;

  /** Creates one without a cause. */
  public MismatchException(String message) {
    super(message);
  }

  /** Creates one with its cause. */
  public MismatchException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
