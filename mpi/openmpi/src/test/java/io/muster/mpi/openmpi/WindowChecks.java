package io.muster.mpi.openmpi;

import static io.muster.mpi.openmpi.Checks.WORLD;
import static io.muster.mpi.openmpi.Checks.assertError;
import static io.muster.mpi.openmpi.Checks.contents;
import static io.muster.mpi.openmpi.Checks.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** Windows of five ranks. */
final class WindowChecks {
  private WindowChecks() {}

  static void run(int rank) throws MPIException {
    int right = (rank + 1) % 5;
    int left = (rank + 4) % 5;
    aWindowOfIntsTakesGapsAndOtherTypes(rank, right, left);
    aWindowOfBytesTakesEveryTypeAndOp(rank);
    postAndStartPairUp(rank, right, left);
  }

  private static void aWindowOfIntsTakesGapsAndOtherTypes(int rank, int right, int left)
      throws MPIException {
    IntBuffer memory = ints(-1, -1, -1, -1, -1, -1);
    Win window = new Win(memory, 6, 2, MPI.INFO_NULL, WORLD);
    window.setErrhandler(MPI.ERRORS_RETURN);
    window.fence(0);
    window.put(
        ints(rank, 10 + rank), 2, MPI.INT, right, 1, 1, Datatype.createVector(2, 1, 3, MPI.INT));
    window.put(MPI.newByteBuffer(4).putInt(0, 7), 4, MPI.BYTE, right, 0, 4, MPI.BYTE);
    window.fence(0);
    assertThat(contents(memory)).containsExactly(7, -1, left, -1, -1, 10 + left);
    ByteBuffer bytes = MPI.newByteBuffer(4);
    window.get(bytes, 4, MPI.BYTE, right, 1, 4, MPI.BYTE);
    window.fence(0);
    assertThat(bytes.getInt(0)).isEqualTo(rank);

    assertError(MPI.ERR_RMA_SYNC, () -> window.unlock(0));
    assertError(MPI.ERR_TYPE, () -> window.put(ints(1, 2), 2, MPI.INT, 0, 0, 1, MPI.INT));
    assertThatThrownBy(() -> window.put(ints(1), 1, MPI.INT, 0, 3, 1, MPI.INT))
        .hasMessageContainingAll("MPI_ERR_RMA_RANGE", "bytes 24 to 27");
    window.free();
    assertError(MPI.ERR_WIN, () -> window.fence(0));
  }

  private static void aWindowOfBytesTakesEveryTypeAndOp(int rank) throws MPIException {
    Win window =
        new Win(
            rank == 0 ? 48 : 0, 1, MPI.INFO_NULL, WORLD, MPI.newByteBuffer(0), Win.FLAVOR_SHARED);
    ByteBuffer pair = MPI.newByteBuffer(16).putDouble(0, rank % 4).putInt(8, rank);
    LongBuffer swapped = MPI.newLongBuffer(1);
    window.lockAll(0);
    for (int round = 0; round < 10; round++) {
      window.accumulate(
          MPI.newDoubleBuffer(1).put(0, 0.5), 1, MPI.DOUBLE, 0, 0, 1, MPI.DOUBLE, MPI.SUM);
      window.accumulate(ints(1), 1, MPI.INT, 0, 33, 1, MPI.INT, MPI.SUM);
    }
    window.accumulate(pair, 1, MPI.DOUBLE_INT, 0, 8, 1, MPI.DOUBLE_INT, MPI.MAXLOC);
    window.accumulate(ints(rank + 2), 1, MPI.INT, 0, 20, 1, MPI.INT, MPI.LXOR);
    window.compareAndSwap(
        MPI.newLongBuffer(1).put(0, -5), MPI.newLongBuffer(1), swapped, MPI.LONG, 0, 24);
    window.unlockAll();
    long[] seen = {swapped.get(0)};
    WORLD.allReduce(seen, 1, MPI.LONG, MPI.SUM);
    assertThat(seen).as("all but the first saw the new value").containsExactly(-20);

    IntBuffer askew = ints(0);
    window.lock(MPI.LOCK_SHARED, 0, 0);
    window.fetchAndOp(MPI.newIntBuffer(0), askew, MPI.INT, 0, 33, MPI.NO_OP);
    window.unlock(0);
    assertThat(askew.get(0)).isEqualTo(50);
    if (rank == 0) {
      ByteBuffer memory = (ByteBuffer) window.getAttr(MPI.WIN_BASE);
      assertThat(new double[] {memory.getDouble(0), memory.getDouble(8)}).containsExactly(25, 3);
      assertThat(new int[] {memory.getInt(16), memory.getInt(20)}).containsExactly(3, 1);
    }
    window.free();
  }

  private static void postAndStartPairUp(int rank, int right, int left) throws MPIException {
    IntBuffer memory = ints(0);
    Win window = new Win(memory, 1, 1, MPI.INFO_NULL, WORLD);
    for (int round = 0; round < 3; round++) {
      IntBuffer previous = ints(0);
      memory.put(0, 100 * round);
      window.post(WORLD.getGroup().incl(new int[] {left}), 0);
      window.start(WORLD.getGroup().incl(new int[] {right}), 0);
      window.fetchAndOp(ints(rank), previous, MPI.INT, right, 0, MPI.SUM);
      window.complete();
      window.waitFor();
      assertThat(previous.get(0)).isEqualTo(100 * round);
      assertThat(memory.get(0)).isEqualTo(100 * round + left);
    }
    window.free();
  }
}
