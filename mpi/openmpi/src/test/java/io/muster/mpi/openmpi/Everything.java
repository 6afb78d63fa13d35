package io.muster.mpi.openmpi;

import static io.muster.mpi.openmpi.Checks.WORLD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import mpi.MPI;

/** Runs every group of checks on five ranks, in one job since starting JVMs is what takes time. */
public final class Everything {
  private Everything() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    WORLD.setErrhandler(MPI.ERRORS_RETURN);
    int rank = WORLD.getRank();
    assertThat(MPI.INFO_ENV.get("command")).isEqualTo(Everything.class.getName());
    MessageChecks.run(rank);
    CollectiveChecks.run(rank);
    CommunicatorChecks.run(rank);
    WindowChecks.run(rank);
    FileChecks.run(rank, args[0]);
    MPI.Finalize();
    assertThatThrownBy(WORLD::barrier).hasMessageContaining("MPI.Finalize has been called");
    System.out.println("rank " + rank + " passed");
  }
}
