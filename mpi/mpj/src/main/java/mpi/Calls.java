package mpi;

import io.muster.Communicator;
import io.muster.RankFailedException;
import io.muster.RevokedException;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.Members.Likeness;
import io.muster.mpi.core.MpiError;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Translates between MPJ Express's exceptions and constants and those of the core. */
final class Calls {
  static final int UNDEFINED = -1;
  static final int ANY = -2;
  static final int PROC_NULL = -3;

  /**
   * MPJ Express allows negative tags, and Muster does not. So tag -1 travels as this tag, and each
   * lower tag as the next higher one.
   */
  static final int FIRST_RESERVED_TAG = 0x7e000000;

  private static final int NEGATIVE_TAGS = 32768;

  private Calls() {}

  static RuntimeException failure(RuntimeException thrown) {
    if (thrown instanceof MPIException
        || thrown instanceof RankFailedException
        || thrown instanceof RevokedException) {
      return thrown;
    }
    MPIException failure =
        new MPIException(thrown instanceof MpiError ? "" + thrown.getMessage() : thrown.toString());
    failure.initCause(thrown instanceof MpiError ? thrown.getCause() : thrown);
    return failure;
  }

  /**
   * Runs a call and translates what it throws. Frequent calls catch for themselves, which saves the
   * lambda.
   */
  static <T extends @Nullable Object> T get(Supplier<T> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  static void run(Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  static int tagIn(int tag) {
    if (tag >= 0 && !isReserved(tag)) {
      return tag;
    } else if (tag == ANY) {
      return Communicator.ANY_TAG;
    } else if (tag < 0 && tag >= -NEGATIVE_TAGS) {
      return FIRST_RESERVED_TAG + ~tag;
    }
    throw ErrorClass.TAG.error(
        "the tag is %s, but tags are at least %s, and those from %s to %s are reserved",
        tag, -NEGATIVE_TAGS, FIRST_RESERVED_TAG, FIRST_RESERVED_TAG + NEGATIVE_TAGS - 1);
  }

  static int tagOut(int tag) {
    return tag == Communicator.ANY_TAG ? ANY : isReserved(tag) ? ~(tag - FIRST_RESERVED_TAG) : tag;
  }

  private static boolean isReserved(int tag) {
    return tag >= FIRST_RESERVED_TAG && tag < FIRST_RESERVED_TAG + NEGATIVE_TAGS;
  }

  static int rankIn(int rank) {
    return rank == ANY ? Communicator.ANY_SOURCE : rank == PROC_NULL ? Communicator.NO_RANK : rank;
  }

  static int rankOut(int rank) {
    return rank == Communicator.ANY_SOURCE ? ANY : rank == Communicator.NO_RANK ? PROC_NULL : rank;
  }

  static int likeness(Likeness likeness) {
    return switch (likeness) {
      case IDENTICAL -> MPI.IDENT;
      case CONGRUENT -> MPI.CONGRUENT;
      case SIMILAR -> MPI.SIMILAR;
      case UNEQUAL -> MPI.UNEQUAL;
    };
  }
}
