package io.muster;

import org.jspecify.annotations.Nullable;

/** A job could not start, or a run or call failed. The cause is the first failure. */
public final class JobFailedException extends MusterException {
  private static final long serialVersionUID = 1L;

  /** Creates one without a cause. */
  public JobFailedException(String message) {
    super(message);
  }

  /** Creates one with its cause. */
  public JobFailedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
