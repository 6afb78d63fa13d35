package io.muster.mpi;

import io.muster.Communicator;
import io.muster.Rank;
import io.muster.mpi.core.Context;
import io.muster.mpi.core.ContextHandle;
import io.muster.mpi.core.Session;

/** Gives a program written for MPI the objects of Muster's own API that stand behind its calls. */
public final class Bridge {
  private Bridge() {}

  /**
   * Local: returns the communicator behind an {@code mpi.Intracomm}. The two share their ranks,
   * their messages and their order of collectives. Free the {@code Intracomm}; do not close the
   * result.
   *
   * @throws IllegalArgumentException unless {@code comm} is an {@code mpi.Intracomm}
   * @throws IllegalStateException before {@code MPI.Init} and after {@code MPI.Finalize}
   */
  public static Communicator communicator(Object comm) {
    Session.require();
    Context context = comm instanceof ContextHandle handle ? ContextHandle.contextOf(handle) : null;
    if (context == null || context.isInter()) {
      throw new IllegalArgumentException(
          "expected an mpi.Intracomm, but got "
              + (comm == null ? null : comm.getClass().getName()));
    }
    return context.communicator();
  }

  /**
   * Local: returns this JVM's rank.
   *
   * @throws IllegalStateException before {@code MPI.Init} and after {@code MPI.Finalize}
   */
  public static Rank rank() {
    return Session.require().rank();
  }
}
