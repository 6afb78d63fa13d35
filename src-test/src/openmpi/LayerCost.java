import io.muster.Communicator;
import io.muster.Op;
import io.muster.Slice;
import io.muster.mpi.Bridge;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Times each call through the package mpi and on the communicator behind it, in short batches that
 * take turns, so that both meet the same machine. Muster's own calls use slices that are made once.
 * The first half of a case's time is warm-up, and the ratio is the median of the later pairs.
 */
public class LayerCost {
  private static final Intracomm WORLD = MPI.COMM_WORLD;
  private static final int LARGE_DOUBLES = 1 << 17;

  private interface Call {
    void make(int round) throws MPIException;
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    double seconds = args.length > 0 ? Double.parseDouble(args[0]) : 2;
    if (WORLD.getRank() == 0) {
      System.out.printf("%-34s %10s %10s %6s%n", "call", "Muster, us", "mpi, us", "ratio");
    }
    for (int count : new int[] {1, LARGE_DOUBLES}) {
      double[] a = new double[count];
      double[] b = new double[count];
      compareAll("array", a, b, Slice.of(a), Slice.of(b), seconds);
      DoubleBuffer c = MPI.newDoubleBuffer(count);
      DoubleBuffer d = MPI.newDoubleBuffer(count);
      compareAll("buffer", c, d, Slice.of(c), Slice.of(d), seconds);
    }
    MPI.Finalize();
  }

  private static void compareAll(
      String kind, Object data, Object into, Slice dataSlice, Slice intoSlice, double seconds)
      throws MPIException {
    Communicator own = Bridge.communicator(WORLD);
    int rank = own.rank();
    int count = (int) dataSlice.length();
    int rounds = count == 1 ? 2000 : 10;
    String size = ", " + kind + " of " + Double.BYTES * count + " B";
    compare(
        "round trip" + size,
        round -> {
          if (rank == 0) {
            own.send(dataSlice, 1, 0);
          }
          own.receive(intoSlice, 1 - rank, 0);
          if (rank == 1) {
            own.send(dataSlice, 0, 0);
          }
        },
        round -> {
          if (rank == 0) {
            WORLD.send(data, count, MPI.DOUBLE, 1, 0);
          }
          WORLD.recv(into, count, MPI.DOUBLE, 1 - rank, 0);
          if (rank == 1) {
            WORLD.send(data, count, MPI.DOUBLE, 0, 0);
          }
        },
        rounds,
        seconds);
    compare(
        "broadcast" + size,
        round -> own.broadcast(dataSlice, round & 1),
        round -> WORLD.bcast(data, count, MPI.DOUBLE, round & 1),
        rounds,
        seconds);
    compare(
        "allReduce" + size,
        round -> own.allReduce(dataSlice, intoSlice, Op.SUM),
        round -> WORLD.allReduce(data, into, count, MPI.DOUBLE, MPI.SUM),
        rounds,
        seconds);
  }

  private static void compare(String name, Call own, Call layer, int rounds, double seconds)
      throws MPIException {
    DoubleStream.Builder owns = DoubleStream.builder();
    DoubleStream.Builder layers = DoubleStream.builder();
    DoubleStream.Builder ratios = DoubleStream.builder();
    double start = MPI.wtime();
    for (double[] elapsed = {0}; elapsed[0] < seconds; ) {
      double ownMicros = micros(own, rounds);
      double layerMicros = micros(layer, rounds);
      elapsed[0] = MPI.wtime() - start;
      WORLD.bcast(elapsed, 1, MPI.DOUBLE, 0);
      if (elapsed[0] > seconds / 2) {
        owns.add(ownMicros);
        layers.add(layerMicros);
        ratios.add(layerMicros / ownMicros);
      }
    }
    if (WORLD.getRank() == 0) {
      System.out.printf(
          "%-34s %10.2f %10.2f %6.2f%n", name, median(owns), median(layers), median(ratios));
    }
  }

  private static double micros(Call call, int rounds) throws MPIException {
    WORLD.barrier();
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      call.make(round);
    }
    return (System.nanoTime() - start) / 1e3 / rounds;
  }

  private static double median(DoubleStream.Builder values) {
    double[] sorted = values.build().toArray();
    Arrays.sort(sorted);
    return sorted[sorted.length / 2];
  }
}
