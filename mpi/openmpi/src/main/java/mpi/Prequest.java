package mpi;

import io.muster.mpi.core.Transfer;

/** A send or a receive that can be started again each time that it has completed. */
public final class Prequest extends Request {
  Prequest(Errors errors, Transfer transfer) {
    super(errors, transfer);
  }

  /** Starts the operation, which must not be active. */
  public void start() throws MPIException {
    errors.run(transfer::start);
  }

  /** Starts each operation, in order. */
  public static void startAll(Prequest[] requests) throws MPIException {
    for (Prequest request : requests) {
      request.start();
    }
  }
}
