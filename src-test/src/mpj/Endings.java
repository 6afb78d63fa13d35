import mpi.MPI;

/** Ends in the way that its argument names. */
public class Endings {
  public static void main(String[] args) throws InterruptedException {
    String[] own = MPI.Init(args);
    String way = own.length == 0 ? "well" : own[0];
    int me = MPI.COMM_WORLD.Rank();
    System.out.println("rank " + me + " of " + MPI.COMM_WORLD.Size());
    if (way.equals("deadlock")) {
      MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, 1 - me, 5);
    } else if (way.equals("mismatch")) {
      MPI.COMM_WORLD.Allreduce(new int[1], 0, new int[1], 0, 1, MPI.INT, me == 0 ? MPI.SUM : MPI.MAX);
    } else if (way.equals("abort") && me == 1) {
      MPI.COMM_WORLD.Abort(Integer.parseInt(own[1]));
    } else if (way.equals("abort")) {
      Thread.sleep(Long.MAX_VALUE);
    } else if (way.equals("exit") && me == 1) {
      System.exit(0);
    } else if (way.equals("return")) {
      return;
    }
    MPI.Finalize();
  }
}
