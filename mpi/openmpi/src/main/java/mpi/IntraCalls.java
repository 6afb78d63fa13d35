package mpi;

import io.muster.mpi.core.Blocks;
import io.muster.mpi.core.Collectives;
import io.muster.mpi.core.Context;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.Reducer;
import io.muster.mpi.core.Transfer.Started;
import org.jspecify.annotations.Nullable;

/** The collectives of an intracommunicator, which are Muster's own. They block, or only start. */
record IntraCalls(Context context, boolean blocking) implements CollectiveCalls {
  private Collectives moves() {
    return context.collectives(blocking);
  }

  private static @Nullable Data own(@Nullable Side side) {
    return side == null ? null : side.data();
  }

  @Override
  public Started broadcast(Side data, int root) {
    return moves().broadcast(data.data(), root);
  }

  @Override
  public Started gather(@Nullable Side data, Side into, int root) {
    return context.isRoot(root)
        ? moves().gather(own(data), into.blocks(), root, into.varying())
        : moves().gather((data != null ? data : into).data(), null, root, into.varying());
  }

  @Override
  public Started scatter(Side data, @Nullable Side into, int root) {
    return context.isRoot(root)
        ? moves().scatter(data.blocks(), own(into), root, data.varying())
        : moves().scatter(null, (into != null ? into : data).data(), root, data.varying());
  }

  @Override
  public Started allGather(@Nullable Side data, Side into) {
    return moves().allGather(own(data), into.blocks());
  }

  @Override
  public Started allToAll(Side data, Side into) {
    return moves().allToAll(data.blocks(), into.blocks());
  }

  @Override
  public Started allToAll(TypedBlocks data, TypedBlocks into) {
    int size = context.size();
    return moves()
        .allToAll(data.bytes(0, size), data.lengths(size), into.bytes(0, size), into.lengths(size));
  }

  @Override
  public Started reduce(@Nullable Side data, Side into, Op op, int root) {
    Reducer reducer = Op.reducerOf(op, into.type());
    Data result = data == null || context.isRoot(root) ? into.data() : null;
    return context.reductions(blocking).reduce(own(data), result, reducer, root);
  }

  @Override
  public Started allReduce(@Nullable Side data, Side into, Op op) {
    return context
        .reductions(blocking)
        .allReduce(own(data), into.data(), Op.reducerOf(op, into.type()));
  }

  @Override
  public Started reduceScatter(Side data, @Nullable Object into, Op op) {
    Blocks blocks = data.blocks();
    Data result = Datatype.data(into, blocks.of(context.rank()).count(), data.type());
    return context
        .reductions(blocking)
        .reduceScatter(blocks, result, Op.reducerOf(op, data.type()));
  }

  Started scan(@Nullable Side data, Side into, Op op, boolean exclusive) {
    // Rank 0 gets no result from an exclusive scan, so MPI lets it pass no buffer.
    Side result = exclusive && context.rank() == 0 && data != null ? data : into;
    return context
        .reductions(blocking)
        .scan(own(data), result.data(), Op.reducerOf(op, into.type()), exclusive);
  }
}
