package io.muster;

import org.jspecify.annotations.Nullable;

/** Nothing could ever end this wait. The message says who waits for what. */
public final class DeadlockException extends MusterException {
  private static final long serialVersionUID = 1L;

  /** Creates one without a cause. */
  public DeadlockException(String message) {
    super(message);
  }

  /** Creates one with its cause. */
  public DeadlockException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
