package mpi;

import io.muster.mpi.core.Blocks;
import io.muster.mpi.core.Context;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.InterCollectives;
import io.muster.mpi.core.Transfer.Started;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The collectives of an intercommunicator. Each method only starts its call. In a call with a root,
 * the root passes {@link MPI#ROOT}, and the rest of its group passes {@link MPI#PROC_NULL}. The
 * other group passes the root's rank.
 */
final class InterCalls implements CollectiveCalls {
  private final InterCollectives across;
  private final int rank;

  InterCalls(Context hidden) {
    across = new InterCollectives(hidden);
    rank = hidden.rank();
  }

  private static Started rooted(int root, Supplier<Started> atRoot, Supplier<Started> opposite) {
    return root == MPI.PROC_NULL
        ? Started.COMPLETE
        : root == MPI.ROOT ? atRoot.get() : opposite.get();
  }

  private static Data separate(@Nullable Side side) {
    if (side == null) {
      throw ErrorClass.ARG.error("an intercommunicator has no collectives in place");
    }
    return side.data();
  }

  @Override
  public Started broadcast(Side data, int root) {
    return rooted(
        root,
        () -> across.withAll(to -> data.data(), null),
        () -> across.fromRoot(data.data(), root));
  }

  @Override
  public Started gather(@Nullable Side data, Side into, int root) {
    return rooted(
        root,
        () -> across.withAll(null, into.blocks()::of),
        () -> across.toRoot((data != null ? data : into).data(), root));
  }

  @Override
  public Started scatter(Side data, @Nullable Side into, int root) {
    return rooted(
        root,
        () -> across.withAll(data.blocks()::of, null),
        () -> across.fromRoot((into != null ? into : data).data(), root));
  }

  @Override
  public Started allGather(@Nullable Side data, Side into) {
    return across.withAll(to -> separate(data), into.blocks()::of);
  }

  @Override
  public Started allToAll(Side data, Side into) {
    return across.withAll(data.blocks()::of, into.blocks()::of);
  }

  @Override
  public Started allToAll(TypedBlocks data, TypedBlocks into) {
    return across.withAll(to -> data.bytes(to, to + 1), from -> into.bytes(from, from + 1));
  }

  @Override
  public Started reduce(@Nullable Side data, Side into, Op op, int root) {
    return rooted(
        root,
        () -> across.reduce(null, into.data(), Op.reducerOf(op, into.type())),
        () -> across.toRoot((data != null ? data : into).data(), root));
  }

  @Override
  public Started allReduce(@Nullable Side data, Side into, Op op) {
    return across.reduce(separate(data), into.data(), Op.reducerOf(op, into.type()));
  }

  @Override
  public Started reduceScatter(Side data, @Nullable Object into, Op op) {
    Blocks blocks = data.blocks();
    Data result = Datatype.data(into, blocks.of(rank).count(), data.type());
    return across.reduceScatter(blocks, result, Op.reducerOf(op, data.type()));
  }
}
