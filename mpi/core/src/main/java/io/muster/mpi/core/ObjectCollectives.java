package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.mpi.core.Transfer.Started;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What {@link Collectives} does with arrays of objects. Each block travels as one array. */
final class ObjectCollectives {
  private ObjectCollectives() {}

  static Started broadcast(Communicator all, Data data, int root) {
    if (all.rank() == root) {
      all.broadcastObject(data.toObjects(), root);
    } else {
      data.fill(all.<Object[]>broadcastObject(null, root));
    }
    return Started.COMPLETE;
  }

  static Started gather(Communicator all, Data data, @Nullable Blocks into, int root) {
    List<Object[]> arrays = all.gatherObject(data.toObjects(), root);
    return into == null ? Started.COMPLETE : fill(into, arrays);
  }

  static Started scatter(Communicator all, @Nullable Blocks data, Data into, int root) {
    into.fill(all.<Object[]>scatterObject(data == null ? null : cut(data, all.size()), root));
    return Started.COMPLETE;
  }

  static Started allGather(Communicator all, Data data, Blocks into) {
    return fill(into, all.allGatherObject(data.toObjects()));
  }

  static Started allToAll(Communicator all, Blocks data, Blocks into) {
    return fill(into, all.allToAllObject(cut(data, all.size())));
  }

  private static List<Object[]> cut(Blocks blocks, int ranks) {
    return IntStream.range(0, ranks).mapToObj(rank -> blocks.of(rank).toObjects()).toList();
  }

  private static Started fill(Blocks blocks, List<Object[]> arrays) {
    for (int rank = 0; rank < arrays.size(); rank++) {
      blocks.of(rank).fill(arrays.get(rank));
    }
    return Started.COMPLETE;
  }
}
