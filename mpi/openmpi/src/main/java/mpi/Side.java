package mpi;

import io.muster.mpi.core.Blocks;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.ErrorClass;
import org.jspecify.annotations.Nullable;

/**
 * The arguments that describe one side of a collective. They are checked only when they are used,
 * since MPI lets a rank pass anything for a side that does not concern it.
 *
 * @param counts null if every block has {@code count} items
 * @param displacements null if the blocks lie end to end
 */
record Side(
    @Nullable Object buffer,
    int count,
    int @Nullable [] counts,
    int @Nullable [] displacements,
    Datatype type,
    boolean varying) {

  /** The root's side of a call with varying counts, on a rank that is not the root. */
  static final Side ABSENT = new Side(null, 0, null, null, MPI.BYTE, true);

  static Side of(@Nullable Object buffer, int count, Datatype type) {
    return new Side(buffer, count, null, null, type, false);
  }

  static Side of(
      @Nullable Object buffer, int[] counts, int @Nullable [] displacements, Datatype type) {
    return new Side(buffer, 0, counts, displacements, type, true);
  }

  Data data() {
    return Datatype.data(buffer, count, type);
  }

  Data block(int index) {
    return blocks().of(index);
  }

  Blocks blocks() {
    if (!varying) {
      return Blocks.equal(data(), count);
    } else if (counts == null) {
      throw ErrorClass.COUNT.error("the array of counts is null");
    }
    return Blocks.varying(data(), counts, displacements);
  }
}
