package mpi;

import io.muster.Communicator;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.PointToPoint;
import io.muster.mpi.core.Receipt;
import io.muster.mpi.core.Transfer.Started;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * A message that a probe has taken, so that no other receive can get it. Its data waits on this
 * rank's heap until it is received.
 */
public final class Message {
  private PointToPoint.@Nullable Taken taken;
  private Errors errors = Errors.general();

  /** Creates a null handle, for a probe to fill. */
  public Message() {}

  /** Tells whether the handle holds no message. */
  public boolean isNull() {
    return taken == null;
  }

  /** Tells whether the handle holds the empty message from {@link MPI#PROC_NULL}. */
  public boolean isNoProc() {
    return taken != null && taken.receipt().source() == Communicator.NO_RANK;
  }

  /** Waits for a message, and takes it into this handle. */
  public Status mProbe(int source, int tag, Comm comm) throws MPIException {
    errors = comm.errors;
    taken = errors.call(() -> comm.messages().take(Numbers.toSource(source), Numbers.toTag(tag)));
    return new Status(taken.receipt());
  }

  /** Does what {@link #mProbe} does if such a message is there, or returns null. */
  public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
    PointToPoint.Taken found =
        comm.errors.call(
            () -> comm.messages().tryTake(Numbers.toSource(source), Numbers.toTag(tag)));
    if (found == null) {
      return null;
    }
    errors = comm.errors;
    taken = found;
    return new Status(found.receipt());
  }

  /** Receives the message, and makes this handle null. */
  public Status mRecv(Object buffer, int count, Datatype type) throws MPIException {
    return new Status(errors.call(() -> deliver(buffer, count, type)));
  }

  /** Does what {@link #mRecv} does, and returns a request that is complete. */
  public Request imRecv(Buffer buffer, int count, Datatype type) throws MPIException {
    return Request.start(errors, () -> Started.complete(deliver(buffer, count, type)));
  }

  private Receipt deliver(Object buffer, int count, Datatype type) {
    PointToPoint.Taken message = taken;
    if (message == null) {
      throw ErrorClass.REQUEST.error("the Message is null; a probe has to fill it first");
    }
    Receipt receipt = message.deliver(Datatype.data(buffer, count, type));
    taken = null;
    return receipt;
  }
}
