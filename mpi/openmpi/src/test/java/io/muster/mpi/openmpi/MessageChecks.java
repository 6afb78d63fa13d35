package io.muster.mpi.openmpi;

import static io.muster.mpi.openmpi.Checks.WORLD;
import static io.muster.mpi.openmpi.Checks.assertError;
import static io.muster.mpi.openmpi.Checks.contents;
import static io.muster.mpi.openmpi.Checks.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import mpi.Datatype;
import mpi.DoubleInt;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/** Messages and requests, around a ring. */
final class MessageChecks {
  private MessageChecks() {}

  static void run(int rank) throws MPIException {
    int right = (rank + 1) % 5;
    int left = (rank + 4) % 5;
    anyBufferHoldsAnyType(rank, right, left);
    aStructLeavesItsGapsAlone(rank, right, left);
    aPersistentRequestOutlivesItsDatatype(right, left);
    aMatchedProbeHidesItsMessage(rank, right, left);
    anInterruptLosesNoMatchedMessage(rank, right, left);
    onlyALargeBufferedSendNeedsABuffer(rank);
    requestsBecomeNull(rank);
    aProbeCountsInAnyDatatype(right, left);
    receivesThatConvertKeepTheirOrder(rank, right, left);
    aFreedReceiveStillFillsItsBuffer(rank, right, left);
    aFreedCollectiveLosesNoResult(rank);
    errorsHaveTheirClasses(rank);
  }

  private static void anyBufferHoldsAnyType(int rank, int right, int left) throws MPIException {
    ByteBuffer bytes = MPI.newByteBuffer(12).putInt(4, rank).putInt(8, -rank);
    int[] into = new int[4];
    Status status =
        WORLD.sendRecv(
            MPI.slice(bytes, 4),
            2,
            MPI.INT,
            right,
            1,
            MPI.slice(into, 1),
            3,
            MPI.INT,
            MPI.ANY_SOURCE,
            MPI.ANY_TAG);
    assertThat(into).containsExactly(0, left, -left, 0);
    assertThat(List.of(status.getSource(), status.getTag(), status.getCount(MPI.BYTE)))
        .containsExactly(left, 1, 8);
    WORLD.barrier();

    int[] asChars = {rank, 7};
    WORLD.sendRecvReplace(asChars, 2, MPI.CHAR, right, 2, left, 2);
    assertThat(asChars).containsExactly(left, 7);

    byte[] packed = new byte[WORLD.packSize(2, MPI.INT)];
    WORLD.pack(new int[] {rank, 9}, 2, MPI.INT, packed, 0);
    WORLD.sendRecv(packed, packed.length, MPI.PACKED, right, 3, into, 2, MPI.INT, left, 3);
    assertThat(into).startsWith(left, 9);
  }

  private static void aStructLeavesItsGapsAlone(int rank, int right, int left) throws MPIException {
    ByteBuffer data = MPI.newByteBuffer(32);
    MPI.doubleInt.<DoubleInt.Data>getData(data, 1).putValue(rank + 0.5);
    MPI.doubleInt.<DoubleInt.Data>getData(data, 1).putIndex(rank);
    ByteBuffer into = MPI.newByteBuffer(48).putInt(12, -1);
    Status status =
        WORLD.sendRecv(data, 2, MPI.DOUBLE_INT, right, 0, into, 3, MPI.DOUBLE_INT, left, 0);
    assertThat(into.getDouble(16)).isEqualTo(left + 0.5);
    assertThat(into.getInt(24)).isEqualTo(left);
    assertThat(into.getInt(12)).isEqualTo(-1);
    assertThat(status.getElements(MPI.DOUBLE_INT)).isEqualTo(4);
  }

  private static void aPersistentRequestOutlivesItsDatatype(int right, int left)
      throws MPIException {
    Datatype everyOther = Datatype.createVector(2, 1, 2, MPI.INT);
    IntBuffer data = ints(0, -1, 0);
    IntBuffer into = ints(0, 0);
    Prequest[] both = {
      WORLD.recvInit(into, 2, MPI.INT, left, 0), WORLD.sendInit(data, 1, everyOther, right, 0)
    };
    everyOther.free();
    for (int round = 1; round < 3; round++) {
      data.put(0, round).put(2, 10 * round);
      Prequest.startAll(both);
      Request.waitAll(both);
      assertThat(contents(into)).containsExactly(round, 10 * round);
      assertThat(both[0].isNull()).isFalse();
    }
  }

  private static void aMatchedProbeHidesItsMessage(int rank, int right, int left)
      throws MPIException {
    WORLD.send(new long[] {rank, 1}, 2, MPI.LONG, right, 4);
    Message message = new Message();
    assertThat(message.mProbe(left, 4, WORLD).getCount(MPI.BYTE)).isEqualTo(16);
    assertThat(WORLD.iProbe(left, 4)).isNull();
    long[] into = new long[2];
    message.mRecv(into, 2, MPI.LONG);
    assertThat(into).containsExactly(left, 1);
    assertThat(message.isNull()).isTrue();
  }

  private static void anInterruptLosesNoMatchedMessage(int rank, int right, int left)
      throws MPIException {
    int length = 1 << 16;
    Request send =
        WORLD.iSend(MPI.newIntBuffer(length).put(length - 1, rank), length, MPI.INT, right, 40);
    WORLD.probe(left, 40);
    Message message = new Message();

    Thread.currentThread().interrupt();
    message.mProbe(left, 40, WORLD);

    assertThat(Thread.interrupted()).isTrue();
    int[] into = new int[length];
    message.mRecv(into, length, MPI.INT);
    assertThat(into[length - 1]).isEqualTo(left);
    send.waitFor();
  }

  private static void onlyALargeBufferedSendNeedsABuffer(int rank) throws MPIException {
    int[] large = new int[1 << 15];
    WORLD.bSend(large, 1, MPI.INT, rank, 8);
    assertError(MPI.ERR_BUFFER, () -> WORLD.bSend(large, large.length, MPI.INT, rank, 8));
    byte[] room = new byte[4 * large.length];
    MPI.attachBuffer(room);
    WORLD.bSend(large, large.length, MPI.INT, rank, 8);
    for (int count : new int[] {1, large.length}) {
      assertThat(WORLD.recv(large, large.length, MPI.INT, rank, 8).getCount(MPI.INT))
          .isEqualTo(count);
    }
    assertThat(MPI.detachBuffer()).isSameAs(room);
  }

  private static void requestsBecomeNull(int rank) throws MPIException {
    Request[] requests = {
      WORLD.iRecv(ints(0), 1, MPI.INT, rank, 5),
      MPI.REQUEST_NULL,
      WORLD.iRecv(ints(0), 1, MPI.INT, rank, 6)
    };
    assertThat(Request.testAnyStatus(requests)).isNull();
    assertThat(Request.testSome(requests)).isEmpty();
    WORLD.send(new int[1], 1, MPI.INT, rank, 6);
    assertThat(Request.waitSome(requests)).containsExactly(2);
    assertThat(requests[2].isNull()).isTrue();
    requests[0].cancel();
    assertThat(Request.waitAnyStatus(requests).isCancelled()).isTrue();
    assertThat(Request.waitAny(requests)).isEqualTo(MPI.UNDEFINED);
    assertThat(Request.waitSome(requests)).isNull();
    assertThat(WORLD.recv(null, 0, MPI.INT, MPI.PROC_NULL, 0).getSource()).isEqualTo(MPI.PROC_NULL);
  }

  private static void aProbeCountsInAnyDatatype(int right, int left) throws MPIException {
    WORLD.send(new int[3], 3, MPI.INT, right, 10);
    for (Status probed : List.of(WORLD.probe(left, 10), WORLD.iProbe(left, 10))) {
      assertThat(
              List.of(
                  probed.getCount(MPI.BYTE),
                  probed.getElements(MPI.SHORT),
                  probed.getCount(MPI.INT),
                  probed.getCount(MPI.LONG)))
          .containsExactly(12, 6, 3, MPI.UNDEFINED);
    }
    WORLD.recv(new byte[12], 12, MPI.PACKED, left, 10);
  }

  private static void receivesThatConvertKeepTheirOrder(int rank, int right, int left)
      throws MPIException {
    // The larger messages wait for their receives, which nobody waits for yet.
    for (int count : new int[] {1, 1 << 15}) {
      ByteBuffer first = MPI.newByteBuffer(4 * count);
      IntBuffer second = MPI.newIntBuffer(count);
      Request tooShort = WORLD.iRecv(ints(), 0, MPI.INT, left, 11);
      Request[] receives = {
        WORLD.iRecv(first, 4 * count, MPI.PACKED, left, 11),
        WORLD.iRecv(second, count, MPI.INT, left, 11)
      };
      int[] data = new int[count];
      WORLD.send(data, count, MPI.INT, right, 11);
      data[count - 1] = 100 + rank;
      WORLD.send(data, count, MPI.INT, right, 11);
      data[count - 1] = 200 + rank;
      WORLD.send(data, 4 * count, MPI.BYTE, right, 11);
      Request.waitAll(receives);
      assertThat(first.getInt(4 * count - 4)).isEqualTo(100 + left);
      assertThat(second.get(count - 1)).isEqualTo(200 + left);
      assertError(MPI.ERR_TRUNCATE, tooShort::waitFor);
    }
  }

  private static void aFreedReceiveStillFillsItsBuffer(int rank, int right, int left)
      throws MPIException {
    IntBuffer asBytes = ints(-1);
    IntBuffer fromBytes = ints(-1);
    IntBuffer persistent = ints(-1);
    WORLD.iRecv(asBytes, 4, MPI.BYTE, left, 12).free();
    WORLD.iRecv(fromBytes, 1, MPI.INT, left, 12).free();
    Prequest request = WORLD.recvInit(persistent, 4, MPI.BYTE, left, 12);
    request.start();
    request.free();
    // No message comes for this one, which must not keep the job from ending.
    WORLD.iRecv(ints(0), 1, MPI.INT, left, 13).free();
    WORLD.barrier();
    for (int message = 0; message < 3; message++) {
      WORLD.send(new int[] {10 * rank + message}, 4, MPI.BYTE, right, 12);
    }
    WORLD.sendRecv(null, 0, MPI.INT, right, 12, null, 0, MPI.INT, left, 12);
    assertThat(List.of(asBytes.get(0), fromBytes.get(0), persistent.get(0)))
        .containsExactly(10 * left, 10 * left + 1, 10 * left + 2);
  }

  private static void aFreedCollectiveLosesNoResult(int rank) throws MPIException {
    IntBuffer digits = ints(rank + 1);
    if (rank != 0) {
      WORLD.recv(null, 0, MPI.INT, 0, 9);
    }
    Request reduction = WORLD.iAllReduce(digits, 1, MPI.INT, Checks.digits());
    if (rank == 0) {
      assertError(MPI.ERR_REQUEST, reduction::free);
      for (int other = 1; other < 5; other++) {
        WORLD.send(null, 0, MPI.INT, other, 9);
      }
    }
    reduction.waitFor();
    assertThat(contents(digits)).containsExactly(12345);
  }

  private static void errorsHaveTheirClasses(int rank) throws MPIException {
    int[] two = new int[2];
    assertError(MPI.ERR_RANK, () -> WORLD.send(two, 1, MPI.INT, MPI.ANY_SOURCE, 0));
    assertError(MPI.ERR_TAG, () -> WORLD.send(two, 1, MPI.INT, 0, MPI.ANY_TAG));
    assertError(MPI.ERR_COUNT, () -> WORLD.send(two, -1, MPI.INT, 0, 0));
    assertError(MPI.ERR_BUFFER, () -> WORLD.send(two, 3, MPI.INT, 0, 0));
    assertError(MPI.ERR_TYPE, () -> WORLD.send(two, 1, MPI.DATATYPE_NULL, 0, 0));
    assertError(MPI.ERR_ROOT, () -> WORLD.bcast(two, 1, MPI.INT, 5));
    WORLD.send(two, 2, MPI.INT, rank, 7);
    assertError(MPI.ERR_TRUNCATE, () -> WORLD.recv(two, 1, MPI.INT, rank, 7));
    assertThatThrownBy(() -> WORLD.spawn("java", null, 1, MPI.INFO_NULL, 0, null))
        .hasMessageContainingAll(
            "MPI_ERR_UNSUPPORTED_OPERATION", "Intracomm.spawn", "muster run -n");
  }
}
