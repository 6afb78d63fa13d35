package mpi;

import io.muster.mpi.core.Transfer.Started;
import org.jspecify.annotations.Nullable;

/**
 * The collectives of one communicator, whose meaning depends on whether it has one group or two. A
 * null where a rank's own data belongs means "in place": that data is part of the other side.
 */
interface CollectiveCalls {
  Started broadcast(Side data, int root);

  Started gather(@Nullable Side data, Side into, int root);

  Started scatter(Side data, @Nullable Side into, int root);

  Started allGather(@Nullable Side data, Side into);

  Started allToAll(Side data, Side into);

  Started allToAll(TypedBlocks data, TypedBlocks into);

  Started reduce(@Nullable Side data, Side into, Op op, int root);

  Started allReduce(@Nullable Side data, Side into, Op op);

  Started reduceScatter(Side data, @Nullable Object into, Op op);
}
