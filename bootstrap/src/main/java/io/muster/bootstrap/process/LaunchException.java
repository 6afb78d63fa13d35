package io.muster.bootstrap.process;

/** The job cannot start. The message is for the user, and needs no stack trace. */
public final class LaunchException extends RuntimeException {
  private final int status;

  private LaunchException(int status, String message) {
    super(message);
    this.status = status;
  }

  /** The command line asks for something that cannot be. */
  public static LaunchException usage(String message) {
    return new LaunchException(ExitStatus.USAGE, message);
  }

  public static LaunchException failed(String message) {
    return new LaunchException(ExitStatus.FAILED, message);
  }

  public int status() {
    return status;
  }
}
