package mpi;

import io.muster.mpi.core.Receipt;
import io.muster.mpi.core.Transfer;
import io.muster.mpi.core.Transfers;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A nonblocking send or receive. It is null once a wait or a test has returned its status. The
 * calls on arrays skip null requests and null elements.
 */
public class Request {

  final Transfer transfer;

  Request(Transfer transfer) {
    this.transfer = transfer;
  }

  public Status Wait() throws MPIException {
    return finish(transfer, Calls.UNDEFINED);
  }

  /** Returns null if the operation is not complete. */
  public @Nullable Status Test() throws MPIException {
    return transfer.isDone() ? Wait() : null;
  }

  /** Cancels the operation unless it has matched. Its status tells which. */
  public void Cancel() throws MPIException {
    Calls.run(transfer::cancel);
  }

  public boolean Is_null() throws MPIException {
    return transfer.isNull();
  }

  public static Status[] Waitall(Request[] requests) throws MPIException {
    Transfer[] transfers = transfersOf(requests);
    Status[] statuses = new Status[requests.length];
    for (int index = 0; index < statuses.length; index++) {
      statuses[index] = finish(transfers[index], index);
    }
    return statuses;
  }

  /** Returns null, and changes no request, unless all are complete. */
  public static Status @Nullable [] Testall(Request[] requests) throws MPIException {
    return Transfers.allDone(transfersOf(requests)) ? Waitall(requests) : null;
  }

  /** If no request is active, the status has the index {@link MPI#UNDEFINED}. */
  public static Status Waitany(Request[] requests) throws MPIException {
    Transfer[] transfers = transfersOf(requests);
    int index = Calls.get(() -> Transfers.awaitAny(transfers));
    return index < 0 ? new Status(Receipt.EMPTY) : finish(transfers[index], index);
  }

  /** Returns null if no active request is complete. */
  public static @Nullable Status Testany(Request[] requests) throws MPIException {
    Transfer[] transfers = transfersOf(requests);
    int index = Transfers.firstDone(transfers);
    return index < 0 ? null : finish(transfers[index], index);
  }

  /** Returns no status if no request is active. */
  public static Status[] Waitsome(Request[] requests) throws MPIException {
    Calls.run(() -> Transfers.awaitAny(transfersOf(requests)));
    return Testsome(requests);
  }

  public static Status[] Testsome(Request[] requests) throws MPIException {
    Transfer[] transfers = transfersOf(requests);
    return Arrays.stream(Transfers.done(transfers))
        .mapToObj(index -> finish(transfers[index], index))
        .toArray(Status[]::new);
  }

  /** Does nothing. The JVM ignores an empty finalizer, but a compiled program may call it. */
  @Override
  @SuppressWarnings({"deprecation", "removal", "Finalize"})
  public void finalize() throws MPIException {}

  private static Status finish(Transfer transfer, int index) {
    try {
      return new Status(transfer.await(), index);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  private static Transfer[] transfersOf(Request[] requests) {
    return Transfers.of(requests, request -> request.transfer);
  }
}
