package io.muster.examples.cli;

/** A mistake on the command line. It has no stack trace, since the fault is not in the code. */
public final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UsageException(String message) {
    super(message, null, false, false);
  }
}
