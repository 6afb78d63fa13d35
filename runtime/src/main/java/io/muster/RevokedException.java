package io.muster;

import org.jspecify.annotations.Nullable;

/** The communicator was revoked. The cause, if there is one, says why. */
public final class RevokedException extends MusterException {
  private static final long serialVersionUID = 1L;

  /** Creates one without a cause. */
  public RevokedException(String message) {
    super(message);
  }

  /** Creates one with its cause. */
  public RevokedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
