package mpi;

import io.muster.DeadlockException;
import io.muster.MusterException;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.MpiError;
import io.muster.mpi.core.Session;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The error handler of one communicator, window or file. The core throws unchecked exceptions. Each
 * public method passes them to its handler, which ends the job or throws {@link MPIException}.
 */
final class Errors {
  private volatile Errhandler handler;

  Errors(Errhandler handler) {
    this.handler = handler;
  }

  /** Returns the handler for calls that concern no communicator, window or file. */
  static Errors general() {
    return MPI.COMM_WORLD.errors;
  }

  Errhandler handler() {
    return handler;
  }

  void set(Errhandler next) throws MPIException {
    if (next == null) {
      throw raise(ErrorClass.ARG.error("the error handler is null"));
    }
    handler = next;
  }

  <T extends @Nullable Object> T call(Supplier<T> work) throws MPIException {
    try {
      return work.get();
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  void run(Runnable work) throws MPIException {
    try {
      work.run();
    } catch (RuntimeException e) {
      throw raise(e);
    }
  }

  /** Does what {@code callErrhandler} asks for. */
  void invoke(int code) {
    if (handler.fatal) {
      abort(code, "error " + code, "the program called the error handler");
    }
  }

  /**
   * Ends the job, or returns the exception to throw. A death, a revocation and a deadlock concern
   * the whole job, so they go on as Muster's own exceptions, which {@code Resilient} and the
   * launcher know.
   */
  MPIException raise(RuntimeException thrown) {
    if (thrown instanceof RankFailedException
        || thrown instanceof RevokedException
        || thrown instanceof DeadlockException) {
      throw thrown;
    }
    ErrorClass kind = MpiError.of(thrown).errorClass();
    boolean ours = thrown instanceof MpiError || thrown instanceof MusterException;
    String name = "MPI_ERR_" + kind;
    String message = ours ? String.valueOf(thrown.getMessage()) : thrown.toString();
    if (handler.fatal && Session.isOpen()) {
      abort(code(kind), name, message);
    }
    return new MPIException(code(kind), name + ": " + message, thrown);
  }

  /** Returns what {@code clone}, which has no checked exception, throws in its place. */
  static RuntimeException unchecked(MPIException e) {
    return new IllegalStateException(e.getMessage(), e);
  }

  /** Ends the job with a message that names the MPI call under way, and the line that made it. */
  static void abort(int code, String name, String message) {
    String call = "";
    String line = "";
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String type = frame.getClassName();
      if (type.lastIndexOf('.') != "mpi".length() || !type.startsWith("mpi.")) {
        line = " at " + frame;
        break;
      }
      call = type.substring("mpi.".length()) + "." + frame.getMethodName();
    }
    Session.abort(code, name + " in " + call + line + ": " + message);
  }

  private static int code(ErrorClass kind) {
    return switch (kind) {
      case BUFFER -> MPI.ERR_BUFFER;
      case COUNT -> MPI.ERR_COUNT;
      case TYPE -> MPI.ERR_TYPE;
      case TAG -> MPI.ERR_TAG;
      case COMM -> MPI.ERR_COMM;
      case RANK -> MPI.ERR_RANK;
      case REQUEST -> MPI.ERR_REQUEST;
      case ROOT -> MPI.ERR_ROOT;
      case GROUP -> MPI.ERR_GROUP;
      case OP -> MPI.ERR_OP;
      case TOPOLOGY -> MPI.ERR_TOPOLOGY;
      case DIMS -> MPI.ERR_DIMS;
      case ARG -> MPI.ERR_ARG;
      case TRUNCATE -> MPI.ERR_TRUNCATE;
      case OTHER -> MPI.ERR_OTHER;
      case INTERN -> MPI.ERR_INTERN;
      case KEYVAL -> MPI.ERR_KEYVAL;
      case INFO -> MPI.ERR_INFO;
      case INFO_KEY -> MPI.ERR_INFO_KEY;
      case INFO_VALUE -> MPI.ERR_INFO_VALUE;
      case INFO_NOKEY -> MPI.ERR_INFO_NOKEY;
      case WIN -> MPI.ERR_WIN;
      case SIZE -> MPI.ERR_SIZE;
      case DISP -> MPI.ERR_DISP;
      case LOCKTYPE -> MPI.ERR_LOCKTYPE;
      case ASSERT -> MPI.ERR_ASSERT;
      case RMA_SYNC -> MPI.ERR_RMA_SYNC;
      case RMA_RANGE -> MPI.ERR_RMA_RANGE;
      case RMA_ATTACH -> MPI.ERR_RMA_ATTACH;
      case RMA_FLAVOR -> MPI.ERR_RMA_FLAVOR;
      case FILE -> MPI.ERR_FILE;
      case BAD_FILE -> MPI.ERR_BAD_FILE;
      case AMODE -> MPI.ERR_AMODE;
      case ACCESS -> MPI.ERR_ACCESS;
      case READ_ONLY -> MPI.ERR_READ_ONLY;
      case NO_SUCH_FILE -> MPI.ERR_NO_SUCH_FILE;
      case FILE_EXISTS -> MPI.ERR_FILE_EXISTS;
      case IO -> MPI.ERR_IO;
      case PORT -> MPI.ERR_PORT;
      case NAME -> MPI.ERR_NAME;
      case SERVICE -> MPI.ERR_SERVICE;
      case UNSUPPORTED_OPERATION -> MPI.ERR_UNSUPPORTED_OPERATION;
    };
  }
}
