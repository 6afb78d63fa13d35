package io.muster;

import org.jspecify.annotations.Nullable;

/** A waiting thread was interrupted. The thread's interrupt flag is still set. */
public final class WaitInterruptedException extends MusterException {
  private static final long serialVersionUID = 1L;

  /** Creates one without a cause. */
  public WaitInterruptedException(String message) {
    super(message);
  }

  /** Creates one with its cause. */
  public WaitInterruptedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
