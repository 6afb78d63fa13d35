package mpi;

import io.muster.mpi.core.Data;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.TypeMap;
import java.util.Arrays;
import java.util.stream.IntStream;

/** One side of {@code allToAllw}: each block has a type of its own, and a displacement in bytes. */
record TypedBlocks(Object buffer, int[] counts, int[] displacements, Datatype[] types) {
  /**
   * Returns the blocks of a range of ranks as bytes. Muster wants one element type in a collective,
   * and bytes can stand for any.
   */
  Data bytes(int from, int to) {
    if (Math.min(counts.length, Math.min(displacements.length, types.length)) < to) {
      throw ErrorClass.ARG.error("each rank needs a count, a displacement and a type");
    }
    TypeMap blocks =
        Datatype.struct(
            Arrays.copyOfRange(counts, from, to),
            Arrays.copyOfRange(displacements, from, to),
            Arrays.copyOfRange(types, from, to));
    return Data.of(buffer, 0, 1, blocks.asBytes());
  }

  int[] lengths(int ranks) {
    return IntStream.range(0, ranks).map(rank -> bytes(rank, rank + 1).length()).toArray();
  }
}
