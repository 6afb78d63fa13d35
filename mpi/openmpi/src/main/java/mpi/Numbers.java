package mpi;

import io.muster.Communicator;
import io.muster.mpi.core.Members;

/** Translates between Open MPI's special ranks, tags and results and the core's. */
final class Numbers {
  private Numbers() {}

  static int toPeer(int rank) {
    return rank == MPI.PROC_NULL ? Communicator.NO_RANK : rank;
  }

  static int toSource(int rank) {
    return rank == MPI.ANY_SOURCE ? Communicator.ANY_SOURCE : toPeer(rank);
  }

  static int toTag(int tag) {
    return tag == MPI.ANY_TAG ? Communicator.ANY_TAG : tag;
  }

  static int fromRank(int rank) {
    return rank == Communicator.NO_RANK
        ? MPI.PROC_NULL
        : rank == Communicator.ANY_SOURCE ? MPI.ANY_SOURCE : rank;
  }

  static int fromTag(int tag) {
    return tag == Communicator.ANY_TAG ? MPI.ANY_TAG : tag;
  }

  /** The core gives -1 for a rank, an index or a count that does not exist. */
  static int orUndefined(long number) {
    return number < 0 || number > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) number;
  }

  static int fromLikeness(Members.Likeness likeness) {
    return switch (likeness) {
      case IDENTICAL -> MPI.IDENT;
      case CONGRUENT -> MPI.CONGRUENT;
      case SIMILAR -> MPI.SIMILAR;
      case UNEQUAL -> MPI.UNEQUAL;
    };
  }
}
