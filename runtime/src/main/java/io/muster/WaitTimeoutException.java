package io.muster;

import org.jspecify.annotations.Nullable;

/**
 * A wait reached its time limit. After {@link Event#await(java.time.Duration)} the operation is
 * still pending. After {@link Job#call(Task, java.time.Duration)} the call has been stopped.
 */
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
