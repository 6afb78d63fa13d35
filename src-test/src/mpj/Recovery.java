import io.muster.Resilient;
import io.muster.mpi.Bridge;
import mpi.MPI;

/** An MPI program whose loop has become a resilient one. Rank 1 dies once. */
public class Recovery {
  public static void main(String[] args) {
    MPI.Init(args);
    long total =
        Resilient.run(
            Bridge.rank(),
            2,
            10,
            world -> 0L,
            (world, step, sum) -> {
              if (step == 5 && MPI.COMM_WORLD.Rank() == 1 && !Bridge.rank().isSpawned()) {
                Bridge.rank().crash();
              }
              long[] all = new long[1];
              MPI.COMM_WORLD.Allreduce(new long[] {1}, 0, all, 0, 1, MPI.LONG, MPI.SUM);
              return sum + all[0];
            });
    System.out.println(Bridge.communicator(MPI.COMM_WORLD).rank() + " has " + total);
    MPI.Finalize();
  }
}
