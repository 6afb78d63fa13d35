package mpi;

import io.muster.mpi.core.Blocks;
import io.muster.mpi.core.Cartesian;
import io.muster.mpi.core.Collectives;
import io.muster.mpi.core.Context;
import io.muster.mpi.core.Contexts;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.Graph;
import io.muster.mpi.core.Reductions;
import org.jspecify.annotations.Nullable;

/**
 * A communicator of one group, with its collectives. Every member makes the same collective calls
 * in the same order, and with counts that agree. Arguments that only the root uses may be null
 * elsewhere. A call's two buffers may overlap.
 */
public class Intracomm extends Comm {
  Intracomm(@Nullable Context context) {
    super(context);
  }

  public static int Compare(Comm first, Comm second) throws MPIException {
    return Comm.Compare(first, second);
  }

  @Override
  Comm wrap(Context duplicate) {
    return new Intracomm(duplicate);
  }

  /** Returns null for a negative color, such as {@link MPI#UNDEFINED}. */
  public @Nullable Intracomm Split(int color, int key) throws MPIException {
    Context made = Calls.get(() -> Contexts.split(context(), color, key));
    return made == null ? null : new Intracomm(made);
  }

  /** Returns null on a rank outside the group. */
  public @Nullable Intracomm Create(Group chosen) throws MPIException {
    Context made = Calls.get(() -> Contexts.create(context(), chosen.members));
    return made == null ? null : new Intracomm(made);
  }

  /** Returns null on a rank for which the grid has no room. No rank is ever reordered. */
  public @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder)
      throws MPIException {
    Context made = Calls.get(() -> Contexts.layOut(context(), new Cartesian(dims, periods)));
    return made == null ? null : new Cartcomm(made);
  }

  /** Returns null on a rank for which the graph has no room. No rank is ever reordered. */
  public @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    Context made = Calls.get(() -> Contexts.layOut(context(), new Graph(index, edges)));
    return made == null ? null : new Graphcomm(made);
  }

  public void Barrier() throws MPIException {
    try {
      collectives().barrier();
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Bcast(Object buffer, int offset, int count, Datatype datatype, int root)
      throws MPIException {
    try {
      collectives().broadcast(datatype.data(buffer, offset, count), root);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Gather(
      Object sendBuffer,
      int sendOffset,
      int sendCount,
      Datatype sendType,
      Object receiveBuffer,
      int receiveOffset,
      int receiveCount,
      Datatype receiveType,
      int root)
      throws MPIException {
    try {
      Blocks all =
          context().isRoot(root)
              ? receiveType.blocks(receiveBuffer, receiveOffset, receiveCount)
              : null;
      collectives().gather(sendType.data(sendBuffer, sendOffset, sendCount), all, root, false);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Gatherv(
      Object sendBuffer,
      int sendOffset,
      int sendCount,
      Datatype sendType,
      Object receiveBuffer,
      int receiveOffset,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType,
      int root)
      throws MPIException {
    try {
      Blocks all =
          context().isRoot(root)
              ? receiveType.blocks(
                  receiveBuffer, receiveOffset, receiveCounts, receiveDisplacements)
              : null;
      collectives().gather(sendType.data(sendBuffer, sendOffset, sendCount), all, root, true);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Scatter(
      Object sendBuffer,
      int sendOffset,
      int sendCount,
      Datatype sendType,
      Object receiveBuffer,
      int receiveOffset,
      int receiveCount,
      Datatype receiveType,
      int root)
      throws MPIException {
    try {
      Blocks all =
          context().isRoot(root) ? sendType.blocks(sendBuffer, sendOffset, sendCount) : null;
      collectives()
          .scatter(all, receiveType.data(receiveBuffer, receiveOffset, receiveCount), root, false);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Scatterv(
      Object sendBuffer,
      int sendOffset,
      int[] sendCounts,
      int[] sendDisplacements,
      Datatype sendType,
      Object receiveBuffer,
      int receiveOffset,
      int receiveCount,
      Datatype receiveType,
      int root)
      throws MPIException {
    try {
      Blocks all =
          context().isRoot(root)
              ? sendType.blocks(sendBuffer, sendOffset, sendCounts, sendDisplacements)
              : null;
      collectives()
          .scatter(all, receiveType.data(receiveBuffer, receiveOffset, receiveCount), root, true);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Allgather(
      Object sendBuffer,
      int sendOffset,
      int sendCount,
      Datatype sendType,
      Object receiveBuffer,
      int receiveOffset,
      int receiveCount,
      Datatype receiveType)
      throws MPIException {
    try {
      collectives()
          .allGather(
              sendType.data(sendBuffer, sendOffset, sendCount),
              receiveType.blocks(receiveBuffer, receiveOffset, receiveCount));
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Allgatherv(
      Object sendBuffer,
      int sendOffset,
      int sendCount,
      Datatype sendType,
      Object receiveBuffer,
      int receiveOffset,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType)
      throws MPIException {
    try {
      collectives()
          .allGather(
              sendType.data(sendBuffer, sendOffset, sendCount),
              receiveType.blocks(
                  receiveBuffer, receiveOffset, receiveCounts, receiveDisplacements));
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Alltoall(
      Object sendBuffer,
      int sendOffset,
      int sendCount,
      Datatype sendType,
      Object receiveBuffer,
      int receiveOffset,
      int receiveCount,
      Datatype receiveType)
      throws MPIException {
    try {
      collectives()
          .allToAll(
              sendType.blocks(sendBuffer, sendOffset, sendCount),
              receiveType.blocks(receiveBuffer, receiveOffset, receiveCount));
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Alltoallv(
      Object sendBuffer,
      int sendOffset,
      int[] sendCounts,
      int[] sendDisplacements,
      Datatype sendType,
      Object receiveBuffer,
      int receiveOffset,
      int[] receiveCounts,
      int[] receiveDisplacements,
      Datatype receiveType)
      throws MPIException {
    try {
      collectives()
          .allToAll(
              sendType.blocks(sendBuffer, sendOffset, sendCounts, sendDisplacements),
              receiveType.blocks(
                  receiveBuffer, receiveOffset, receiveCounts, receiveDisplacements));
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Reduce(
      Object sendBuffer,
      int sendOffset,
      Object receiveBuffer,
      int receiveOffset,
      int count,
      Datatype datatype,
      Op op,
      int root)
      throws MPIException {
    try {
      Data own = datatype.data(sendBuffer, sendOffset, count);
      Data result =
          context().isRoot(root) ? datatype.data(receiveBuffer, receiveOffset, count) : null;
      reductions().reduce(own, result, op.reducer(datatype, own), root);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Allreduce(
      Object sendBuffer,
      int sendOffset,
      Object receiveBuffer,
      int receiveOffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    try {
      Data own = datatype.data(sendBuffer, sendOffset, count);
      reductions()
          .allReduce(
              own, datatype.data(receiveBuffer, receiveOffset, count), op.reducer(datatype, own));
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Reduce_scatter(
      Object sendBuffer,
      int sendOffset,
      Object receiveBuffer,
      int receiveOffset,
      int[] counts,
      Datatype datatype,
      Op op)
      throws MPIException {
    try {
      Blocks own = datatype.blocks(sendBuffer, sendOffset, counts, null);
      Data result = datatype.data(receiveBuffer, receiveOffset, counts[Rank()]);
      reductions().reduceScatter(own, result, op.reducer(datatype, own.of(0)));
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  public void Scan(
      Object sendBuffer,
      int sendOffset,
      Object receiveBuffer,
      int receiveOffset,
      int count,
      Datatype datatype,
      Op op)
      throws MPIException {
    try {
      Data own = datatype.data(sendBuffer, sendOffset, count);
      reductions()
          .scan(
              own,
              datatype.data(receiveBuffer, receiveOffset, count),
              op.reducer(datatype, own),
              false);
    } catch (RuntimeException e) {
      throw Calls.failure(e);
    }
  }

  private Collectives collectives() {
    return context().collectives(true);
  }

  private Reductions reductions() {
    return context().reductions(true);
  }
}
