package mpi;

import io.muster.mpi.core.Transfer;
import io.muster.mpi.core.Transfer.Started;
import java.util.function.Supplier;

/** A send or a receive that can be started again each time it has completed. */
public class Prequest extends Request {
  Prequest(Supplier<Started> starter) {
    super(Transfer.persistent(starter));
  }

  public void Start() throws MPIException {
    Calls.run(transfer::start);
  }

  public static void Startall(Prequest[] requests) throws MPIException {
    for (Prequest request : requests) {
      request.Start();
    }
  }
}
