package mpi;

import io.muster.mpi.core.Receipt;
import io.muster.mpi.core.Transfer;
import io.muster.mpi.core.Transfer.Started;
import io.muster.mpi.core.Transfers;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A nonblocking operation. Once a wait or a test has found it complete, the request is null; a
 * {@link Prequest} is inactive instead. Calls on several requests skip those that are null or
 * inactive. An error goes to the handler of the object that started the operation.
 */
public class Request implements Freeable {

  final Errors errors;
  Transfer transfer;

  Request(Errors errors, Transfer transfer) {
    this.errors = errors;
    this.transfer = transfer;
  }

  static Request start(Errors errors, Supplier<Started> operation) throws MPIException {
    return new Request(errors, Transfer.of(errors.call(operation)));
  }

  /**
   * Makes the request null. A send or a receive that is under way goes on. A collective that has
   * yet to write its result cannot be freed.
   */
  @Override
  public void free() throws MPIException {
    errors.run(transfer::free);
    transfer = Transfer.NONE;
  }

  /** Cancels a send or a receive that has not matched. Its status tells whether that worked. */
  public final void cancel() throws MPIException {
    errors.run(transfer::cancel);
  }

  /** Tells whether the request is null. */
  public final boolean isNull() {
    return transfer.isNull();
  }

  private Receipt await() throws MPIException {
    try {
      return transfer.await();
    } catch (RuntimeException e) {
      throw errors.raise(e);
    }
  }

  /** Waits until the operation is complete, and returns its status. */
  public final Status waitStatus() throws MPIException {
    return new Status(await());
  }

  /** Waits until the operation is complete. */
  public final void waitFor() throws MPIException {
    await();
  }

  /** Completes the operation and returns its status if that takes no waiting, or returns null. */
  public final @Nullable Status testStatus() throws MPIException {
    return transfer.isDone() ? waitStatus() : null;
  }

  /** Does what {@link #testStatus} does, but leaves the request as it is. */
  public final @Nullable Status getStatus() throws MPIException {
    return errors.call(() -> Status.of(transfer.peek()));
  }

  /** Completes the operation if that takes no waiting, and tells whether it has. */
  public final boolean test() throws MPIException {
    return testStatus() != null;
  }

  private static Transfer[] transfers(Request[] requests) {
    return Transfers.of(requests, request -> request.transfer);
  }

  /** Completes one request, or none if the index is negative. */
  private static Status complete(Request[] requests, int index) throws MPIException {
    Request request = index < 0 ? null : requests[index];
    return new Status(
        request == null ? Receipt.EMPTY : request.await(), Numbers.orUndefined(index));
  }

  /**
   * Completes one request. The status has its index, or {@link MPI#UNDEFINED} if none is active.
   */
  public static Status waitAnyStatus(Request[] requests) throws MPIException {
    return complete(requests, Errors.general().call(() -> Transfers.awaitAny(transfers(requests))));
  }

  /** Completes one request, and returns its index, or {@link MPI#UNDEFINED} if none is active. */
  public static int waitAny(Request[] requests) throws MPIException {
    return waitAnyStatus(requests).getIndex();
  }

  /** Does what {@link #waitAnyStatus} does if that takes no waiting, or returns null. */
  public static @Nullable Status testAnyStatus(Request[] requests) throws MPIException {
    Transfer[] transfers = transfers(requests);
    int index = Transfers.firstDone(transfers);
    return index < 0 && Transfers.anyActive(transfers) ? null : complete(requests, index);
  }

  /** Does what {@link #waitAny} does if that takes no waiting, or returns {@link MPI#UNDEFINED}. */
  public static int testAny(Request[] requests) throws MPIException {
    Status status = testAnyStatus(requests);
    return status == null ? MPI.UNDEFINED : status.getIndex();
  }

  /** Completes every request, and returns their statuses. */
  public static Status[] waitAllStatus(Request[] requests) throws MPIException {
    Status[] statuses = new Status[requests.length];
    for (int index = 0; index < requests.length; index++) {
      statuses[index] = complete(requests, index);
    }
    return statuses;
  }

  /** Completes every request. If one fails, those after it stay active. */
  public static void waitAll(Request[] requests) throws MPIException {
    for (Request request : requests) {
      if (request != null) {
        request.await();
      }
    }
  }

  /** Does what {@link #waitAllStatus} does if that takes no waiting, or returns null. */
  public static Status @Nullable [] testAllStatus(Request[] requests) throws MPIException {
    return Transfers.allDone(transfers(requests)) ? waitAllStatus(requests) : null;
  }

  /** Does what {@link #waitAll} does if that takes no waiting, and tells whether it has. */
  public static boolean testAll(Request[] requests) throws MPIException {
    return testAllStatus(requests) != null;
  }

  /** Waits for one request, then completes all that are done. Returns null if none is active. */
  public static Status @Nullable [] waitSomeStatus(Request[] requests) throws MPIException {
    Errors.general().run(() -> Transfers.awaitAny(transfers(requests)));
    return testSomeStatus(requests);
  }

  /** Does what {@link #waitSomeStatus} does, and returns only the indexes. */
  public static int @Nullable [] waitSome(Request[] requests) throws MPIException {
    return indexes(waitSomeStatus(requests));
  }

  /** Completes the requests that are done, which may be none. Returns null if none is active. */
  public static Status @Nullable [] testSomeStatus(Request[] requests) throws MPIException {
    Transfer[] transfers = transfers(requests);
    if (!Transfers.anyActive(transfers)) {
      return null;
    }
    int[] done = Transfers.done(transfers);
    Status[] statuses = new Status[done.length];
    for (int at = 0; at < done.length; at++) {
      statuses[at] = complete(requests, done[at]);
    }
    return statuses;
  }

  /** Does what {@link #testSomeStatus} does, and returns only the indexes. */
  public static int @Nullable [] testSome(Request[] requests) throws MPIException {
    return indexes(testSomeStatus(requests));
  }

  private static int @Nullable [] indexes(Status @Nullable [] statuses) {
    return statuses == null ? null : Arrays.stream(statuses).mapToInt(Status::getIndex).toArray();
  }
}
