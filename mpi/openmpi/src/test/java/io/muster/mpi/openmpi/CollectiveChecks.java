package io.muster.mpi.openmpi;

import static io.muster.mpi.openmpi.Checks.WORLD;
import static io.muster.mpi.openmpi.Checks.assertError;
import static io.muster.mpi.openmpi.Checks.contents;
import static io.muster.mpi.openmpi.Checks.digits;
import static io.muster.mpi.openmpi.Checks.ints;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.ShortInt;

/** The collectives of the world, of five ranks. */
final class CollectiveChecks {
  private CollectiveChecks() {}

  static void run(int rank) throws MPIException {
    blocksGoWhereTheirDisplacementsSay(rank);
    aResizedTypeScattersColumns(rank);
    eachBlockMayHaveItsOwnType(rank);
    anOpOfTheProgramSeesRankOrder(rank);
    predefinedOpsKnowTheirTypes(rank);
  }

  private static void blocksGoWhereTheirDisplacementsSay(int rank) throws MPIException {
    int[] counts = {1, 0, 2, 1, 1, 99};
    int[] displacements = {5, 0, 3, 1, 0};
    IntBuffer all = ints(-1, -1, -1, -1, -1, -1);
    if (rank == 3) {
      WORLD.iGatherv(all.put(1, 3), counts, displacements, MPI.INT, 3).waitFor();
      assertThat(contents(all)).containsExactly(4, 3, -1, 2, 2, 0);
      WORLD.scatterv(all, counts, displacements, MPI.INT, 3);
    } else {
      WORLD.iGatherv(ints(rank, rank), counts[rank], MPI.INT, 3).waitFor();
      int[] back = new int[counts[rank]];
      WORLD.scatterv(back, back.length, MPI.INT, 3);
      assertThat(Arrays.stream(back)).allMatch(value -> value == rank);
    }
  }

  private static void aResizedTypeScattersColumns(int rank) throws MPIException {
    Datatype column = Datatype.createResized(Datatype.createVector(2, 1, 5, MPI.INT), 0, 4);
    int[] matrix = rank == 0 ? IntStream.range(0, 10).toArray() : null;
    int[] own = new int[2];
    WORLD.scatter(matrix, 1, column, own, 2, MPI.INT, 0);
    assertThat(own).containsExactly(rank, rank + 5);
  }

  /** Even ranks get an int and odd ones a double, so the ranks' element types differ. */
  private static void eachBlockMayHaveItsOwnType(int rank) throws MPIException {
    ByteBuffer data = MPI.newByteBuffer(40);
    Datatype[] sent = new Datatype[5];
    for (int to = 0; to < 5; to++) {
      sent[to] = to % 2 == 0 ? MPI.INT : MPI.DOUBLE;
      if (to % 2 == 0) {
        data.putInt(8 * to, rank);
      } else {
        data.putDouble(8 * to, rank);
      }
    }
    Datatype[] received = new Datatype[5];
    Arrays.fill(received, sent[rank]);
    int[] ones = {1, 1, 1, 1, 1};
    int[] eights = {0, 8, 16, 24, 32};
    Object into = rank % 2 == 0 ? new int[10] : new double[5];
    WORLD.allToAllw(data, ones, eights, sent, into, ones, eights, received);
    assertThat(into)
        .isEqualTo(
            rank % 2 == 0
                ? new int[] {0, 0, 1, 0, 2, 0, 3, 0, 4, 0}
                : new double[] {0, 1, 2, 3, 4});
  }

  private static void anOpOfTheProgramSeesRankOrder(int rank) throws MPIException {
    IntBuffer digit = ints(rank + 1);
    IntBuffer result = ints(-1);
    WORLD.iAllReduce(digit, result, 1, MPI.INT, digits()).waitFor();
    assertThat(result.get(0)).isEqualTo(12345);
    WORLD.exScan(digit, rank == 0 ? null : result, 1, MPI.INT, digits());
    assertThat(result.get(0)).isEqualTo(new int[] {12345, 1, 12, 123, 1234}[rank]);
    assertThat(digit.get(0)).isEqualTo(rank + 1);
    int[] local = {2};
    Comm.reduceLocal(new int[] {1}, local, 1, MPI.INT, digits());
    assertThat(local).containsExactly(12);
  }

  private static void predefinedOpsKnowTheirTypes(int rank) throws MPIException {
    double[] complex = {1, 1};
    WORLD.allReduce(complex, 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
    assertThat(complex).containsExactly(-4, -4);
    assertError(MPI.ERR_OP, () -> WORLD.allReduce(complex, 1, MPI.DOUBLE_COMPLEX, MPI.MAX));
    assertError(MPI.ERR_OP, () -> WORLD.allReduce(complex, 1, MPI.DOUBLE, MPI.REPLACE));

    byte[] unsigned = {(byte) (50 * rank)};
    WORLD.allReduce(unsigned, 1, MPI.BYTE, MPI.MAX);
    assertThat(unsigned).containsExactly((byte) 200);

    ByteBuffer pair = MPI.newByteBuffer(MPI.SHORT_INT.getExtent());
    ShortInt.Data view = MPI.shortInt.getData(pair);
    view.putValue((short) (rank % 2));
    view.putIndex(rank);
    WORLD.allReduce(pair, 1, MPI.SHORT_INT, MPI.MAXLOC);
    assertThat(new int[] {view.getValue(), view.getIndex()}).containsExactly(1, 1);

    float[] sums = {1.5f};
    Comm.reduceLocal(new float[] {2}, sums, 1, MPI.FLOAT, MPI.SUM);
    assertThat(sums).containsExactly(3.5f);
  }
}
