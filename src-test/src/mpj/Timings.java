import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Times calls of MPJ Express's API on two ranks, and prints a line for each: its name, a tab, and
 * the median in microseconds. Arguments: the seconds for each case, and perhaps a subclass that
 * makes the same calls in another way. Its samples then alternate with these, in a further column.
 */
public class Timings {
  static final int SIDE = 256;
  private static final int SAMPLES = 21;

  final Intracomm comm = MPI.COMM_WORLD;
  final int me = comm.Rank();
  final int other = 1 - me;

  void send(double[] data) {
    comm.Send(data, 0, data.length, MPI.DOUBLE, other, 0);
  }

  void receive(double[] data) {
    comm.Recv(data, 0, data.length, MPI.DOUBLE, other, 0);
  }

  void sendObjects(Object[] data) {
    comm.Send(data, 0, data.length, MPI.OBJECT, other, 0);
  }

  void receiveObjects(Object[] data) {
    comm.Recv(data, 0, data.length, MPI.OBJECT, other, 0);
  }

  void swap(double[] data, int from, int to, int count) {
    comm.Sendrecv(data, from, count, MPI.DOUBLE, other, 0, data, to, count, MPI.DOUBLE, other, 0);
  }

  void barrier() {
    comm.Barrier();
  }

  void broadcast(double[] data, int root) {
    comm.Bcast(data, 0, data.length, MPI.DOUBLE, root);
  }

  void allReduce(double[] in, double[] out) {
    comm.Allreduce(in, 0, out, 0, in.length, MPI.DOUBLE, MPI.SUM);
  }

  void allToAll(double[] in, double[] out) {
    comm.Alltoall(in, 0, in.length / 2, MPI.DOUBLE, out, 0, in.length / 2, MPI.DOUBLE);
  }

  private Map<String, Runnable> cases() {
    Map<String, Runnable> cases = new LinkedHashMap<>();
    for (int length : new int[] {1, 8192, 131072}) {
      double[] data = new double[length];
      cases.put("round trip, " + 8 * length + " B", inTurn(() -> send(data), () -> receive(data)));
    }
    Object[] words = {"one", "two"};
    cases.put("round trip, 2 strings", inTurn(() -> sendObjects(words), () -> receiveObjects(words)));
    cases.put("barrier", this::barrier);
    double[] block = new double[1024];
    double[] blocks = new double[1024];
    cases.put(
        "broadcast from each, 8192 B",
        () -> {
          broadcast(block, 0);
          broadcast(block, 1);
        });
    for (int length : new int[] {1, 8192}) {
      double[] in = new double[length];
      double[] out = new double[length];
      cases.put("all-reduce, " + 8 * length + " B", () -> allReduce(in, out));
    }
    cases.put("all-to-all, 8192 B", () -> allToAll(block, blocks));
    double[][] strips = new double[2][(SIDE / 2 + 2) * SIDE];
    Arrays.stream(strips).forEach(strip -> Arrays.fill(strip, 1));
    cases.put(
        "stencil, 2 steps",
        () -> {
          relax(strips[0], strips[1]);
          relax(strips[1], strips[0]);
        });
    return cases;
  }

  private Runnable inTurn(Runnable send, Runnable receive) {
    return () -> {
      (me == 0 ? send : receive).run();
      (me == 0 ? receive : send).run();
    };
  }

  /** One Jacobi step on this rank's half of a square, with a halo row and a global check. */
  private void relax(double[] from, double[] to) {
    int rows = SIDE / 2;
    swap(from, me == 0 ? rows * SIDE : SIDE, me == 0 ? (rows + 1) * SIDE : 0, SIDE);
    for (int row = 1; row <= rows; row++) {
      for (int at = row * SIDE + 1; at < (row + 1) * SIDE - 1; at++) {
        to[at] = 0.25 * (from[at - 1] + from[at + 1] + from[at - SIDE] + from[at + SIDE]);
      }
    }
    allReduce(new double[] {to[SIDE + 1] - from[SIDE + 1]}, new double[1]);
  }

  public static void main(String[] args) throws ReflectiveOperationException {
    String[] own = MPI.Init(args);
    double seconds = Double.parseDouble(own[0]);
    List<Map<String, Runnable>> columns = new ArrayList<>(List.of(new Timings().cases()));
    if (own.length > 1) {
      columns.add(((Timings) Class.forName(own[1]).getConstructor().newInstance()).cases());
    }
    // The first pass only warms the code up.
    for (int pass = 0; pass < 2; pass++) {
      for (String name : columns.get(0).keySet()) {
        double[][] micros = new double[columns.size()][SAMPLES];
        int[] repeats = {4};
        for (int sample = 0; sample < SAMPLES; sample++) {
          for (int column = 0; column < micros.length; column++) {
            micros[column][sample] = time(columns.get(column).get(name), repeats[0]);
          }
          repeats[0] = (int) Math.min(8 * repeats[0], 1 + seconds * 5e5 / SAMPLES / micros[0][sample]);
          MPI.COMM_WORLD.Bcast(repeats, 0, 1, MPI.INT, 0);
        }
        StringBuilder line = new StringBuilder(name);
        for (double[] samples : micros) {
          Arrays.sort(samples);
          line.append(String.format(Locale.ROOT, "\t%.2f", samples[SAMPLES / 2]));
        }
        if (pass == 1 && MPI.COMM_WORLD.Rank() == 0) {
          System.out.println(line);
        }
      }
    }
    MPI.Finalize();
  }

  private static double time(Runnable call, int repeats) {
    MPI.COMM_WORLD.Barrier();
    long start = System.nanoTime();
    for (int done = 0; done < repeats; done++) {
      call.run();
    }
    return (System.nanoTime() - start) / 1e3 / repeats;
  }
}
