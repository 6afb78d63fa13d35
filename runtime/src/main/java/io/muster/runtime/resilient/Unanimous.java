package io.muster.runtime.resilient;

import io.muster.Communicator;

/** Ends a loop for a reason that every rank has found. */
final class Unanimous {
  private Unanimous() {}

  /**
   * Collective: waits for all ranks, and returns the reason for the caller to throw. A rank that
   * threw at once would revoke the communicator, and slower ranks would see only that revocation.
   */
  static RuntimeException failure(Communicator comm, RuntimeException reason) {
    comm.agree(false);
    return reason;
  }
}
