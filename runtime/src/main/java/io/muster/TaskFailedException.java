package io.muster;

import org.jspecify.annotations.Nullable;

/** User code behind an event threw. The cause is what it threw. */
public final class TaskFailedException extends MusterException {
  private static final long serialVersionUID = 1L;

  /** Creates one without a cause. */
  public TaskFailedException(String message) {
    super(message);
  }

  /** Creates one with its cause. */
  public TaskFailedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
