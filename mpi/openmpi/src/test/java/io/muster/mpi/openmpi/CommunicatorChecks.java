package io.muster.mpi.openmpi;

import static io.muster.mpi.openmpi.Checks.WORLD;
import static io.muster.mpi.openmpi.Checks.assertError;
import static io.muster.mpi.openmpi.Checks.contents;
import static io.muster.mpi.openmpi.Checks.digits;
import static io.muster.mpi.openmpi.Checks.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.Communicator;
import io.muster.mpi.Bridge;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.Comm;
import mpi.DistGraphNeighbors;
import mpi.GraphComm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;

/** Duplicates, topologies and intercommunicators, made from a world of five ranks. */
final class CommunicatorChecks {
  private CommunicatorChecks() {}

  static void run(int rank) throws MPIException {
    aNonblockingDuplicateWaitsForNobody(rank);
    requestsOutliveTheirCommunicator(rank);
    aGridOfTwoTellsItsSidesApart(rank);
    aDistributedGraphKeepsRepeatedEdges(rank);
    Intracomm half = WORLD.split(rank < 2 ? 0 : 1, 0);
    Intercomm inter = WORLD.createIntercomm(half, 0, rank < 2 ? 2 : 0, 9);
    collectivesCrossToTheOtherGroup(rank, inter);
    Intercomm copy = inter.iDup();
    copy.getRequest().waitFor();
    collectivesCrossToTheOtherGroup(rank, copy);
    assertThat(inter.merge(rank < 2).getRank()).isEqualTo((rank + 3) % 5);
    groupsMeetAtAPort(rank, half);
    assertThat(WORLD.splitType(Comm.TYPE_SHARED, -rank, MPI.INFO_NULL).getRank())
        .isEqualTo(4 - rank);
  }

  private static void aNonblockingDuplicateWaitsForNobody(int rank) throws MPIException {
    int key = Comm.createKeyval();
    WORLD.setAttr(key, "kept");
    if (rank == 1) {
      WORLD.recv(null, 0, MPI.BYTE, 0, 0);
    }
    Intracomm copy = WORLD.iDup();
    if (rank == 0) {
      WORLD.send(null, 0, MPI.BYTE, 1, 0);
    }
    copy.getRequest().waitFor();
    assertThat(Comm.compare(WORLD, copy)).isEqualTo(MPI.CONGRUENT);
    assertThat(copy.getAttr(key)).isEqualTo("kept");
    assertThat(copy.getErrhandler()).isSameAs(MPI.ERRORS_RETURN);
    assertThat(Bridge.communicator(copy).allReduce(1L, io.muster.Op.SUM)).isEqualTo(5);
    copy.free();
    assertError(MPI.ERR_COMM, copy::barrier);
  }

  private static void requestsOutliveTheirCommunicator(int rank) throws MPIException {
    Intracomm copy = WORLD.dup();
    Communicator behind = Bridge.communicator(copy);
    IntBuffer into = ints(-1);
    Request receive = copy.iRecv(into, 1, MPI.INT, (rank + 4) % 5, 0);
    Prequest send = copy.sendInit(ints(rank), 1, MPI.INT, (rank + 1) % 5, 0);
    copy.free();
    WORLD.barrier();
    send.start();
    Request.waitAll(new Request[] {receive, send});
    assertThat(into.get(0)).isEqualTo((rank + 4) % 5);
    send.free();
    assertThatThrownBy(() -> behind.tryProbe(0, 0)).isInstanceOf(IllegalStateException.class);
  }

  private static void aGridOfTwoTellsItsSidesApart(int rank) throws MPIException {
    CartComm grid = WORLD.createCart(new int[] {2, 2}, new boolean[] {true, false}, true);
    assertThat(grid.isNull()).isEqualTo(rank == 4);
    if (rank < 4) {
      Request wildcard = grid.iRecv(ints(0), 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
      int[] sides = IntStream.range(0, 4).map(side -> 10 * rank + side).toArray();
      int[] into = {-1, -1, -1, -1};
      grid.neighborAllToAll(sides, 1, MPI.INT, into, 1, MPI.INT);
      int across = 10 * (rank ^ 2);
      int beside = 10 * (rank ^ 1);
      assertThat(into)
          .containsExactly(
              across + 1, across, rank % 2 == 0 ? -1 : beside + 3, rank % 2 == 0 ? beside + 2 : -1);
      assertThat(wildcard.test()).isFalse();
      wildcard.cancel();
      grid.free();
    }
    assertError(
        MPI.ERR_TOPOLOGY, () -> WORLD.neighborAllGather(null, 0, MPI.INT, null, 0, MPI.INT));
  }

  /** Rank 4 gives two edges from rank 0 to rank 1, and a loop at rank 1. */
  private static void aDistributedGraphKeepsRepeatedEdges(int rank) throws MPIException {
    int[] sources = rank == 4 ? new int[] {0, 1} : new int[0];
    GraphComm graph =
        WORLD.createDistGraph(
            sources,
            new int[] {2, 1},
            new int[] {1, 1, 1},
            new int[] {7, 8, 9},
            MPI.INFO_NULL,
            false);
    DistGraphNeighbors own = graph.getDistGraphNeighbors();
    assertThat(own.getOutDegree()).isEqualTo(rank < 2 ? 2 - rank : 0);
    IntBuffer into = ints(0, 0, 0);
    graph.iNeighborAllToAll(ints(10 * rank + 1, 2), 1, MPI.INT, into, 1, MPI.INT).waitFor();
    if (rank == 1) {
      assertThat(contents(into)).containsExactly(1, 2, 11);
      assertThat(IntStream.range(0, 3).map(own::getSourceWeight)).containsExactly(7, 8, 9);
    }
  }

  /** One group is ranks 0 and 1, and the other ranks 2 to 4. */
  private static void collectivesCrossToTheOtherGroup(int rank, Intercomm inter)
      throws MPIException {
    boolean small = rank < 2;
    int[] digit = {rank + 1};
    int[] all = new int[inter.getRemoteSize()];
    inter.allGather(digit, 1, MPI.INT, all, 1, MPI.INT);
    assertThat(all).containsExactly(small ? new int[] {3, 4, 5} : new int[] {1, 2});

    int[] result = {0};
    inter.allReduce(digit, result, 1, MPI.INT, digits());
    assertThat(result).containsExactly(small ? 345 : 12);

    int root = rank == 1 ? MPI.ROOT : small ? MPI.PROC_NULL : 1;
    inter.reduce(small ? null : digit, rank == 1 ? result : null, 1, MPI.INT, MPI.PROD, root);
    inter.bcast(rank == 0 ? null : result, 1, MPI.INT, root);
    assertThat(result).containsExactly(rank == 0 ? 345 : 60);

    int[] block = new int[small ? 3 : 2];
    inter.reduceScatterBlock(
        IntStream.range(0, 6).toArray(), block, block.length, MPI.INT, MPI.SUM);
    int first = inter.getRank() * block.length;
    assertThat(block)
        .containsExactly(
            IntStream.range(first, first + block.length).map(i -> i * all.length).toArray());
  }

  private static void groupsMeetAtAPort(int rank, Intracomm half) throws MPIException {
    assertError(MPI.ERR_PORT, () -> half.connect("elsewhere", 0));
    assertError(MPI.ERR_NAME, () -> Intracomm.lookupName("nobody's"));
    String port = rank == 1 ? Intracomm.openPort() : null;
    if (rank == 1) {
      Intracomm.publishName("service", port);
    }
    WORLD.barrier();
    Intercomm inter =
        rank < 2 ? half.accept(port, 1) : half.connect(Intracomm.lookupName("service"), 2);
    collectivesCrossToTheOtherGroup(rank, inter);
    inter.disconnect();
  }
}
