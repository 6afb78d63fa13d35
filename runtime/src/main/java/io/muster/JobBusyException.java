package io.muster;

/** This JVM has {@code muster.max-calls} calls under way, so it did not begin another. */
public final class JobBusyException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception with its message. */
  public JobBusyException(String message) {
    super(message);
  }
}
