package io.muster;

import org.jspecify.annotations.Nullable;

/** The root of Muster's exceptions, all of them unchecked. */
public class MusterException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates one without a cause. */
  public MusterException(String message) {
    super(message);
  }

  /** Creates one with its cause. */
  public MusterException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
