package io.muster.runtime.resilient;

import io.muster.Communicator;

/** Ends a loop for a reason that every rank has found. */
final class Unanimous {
  private Unanimous() {}

  /** Collective. Whoever throws first revokes, which must not keep the reason from the others. */
  static RuntimeException failure(Communicator comm, RuntimeException reason) {
    comm.agree(false);
    return reason;
  }
}
