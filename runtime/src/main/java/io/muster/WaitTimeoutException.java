package io.muster;

import org.jspecify.annotations.Nullable;

/** A wait reached its time limit. The operation is still pending. */
public final class WaitTimeoutException extends MusterException {
  private static final long serialVersionUID = 1L;

  /** Creates one without a cause. */
  public WaitTimeoutException(String message) {
    super(message);
  }

  /** Creates one with its cause. */
  public WaitTimeoutException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
