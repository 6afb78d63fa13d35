package io.muster.mpi.core;

import io.muster.Region;
import io.muster.Window;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part of an MPI window, as the other ranks know it.
 *
 * <p>A region of a Muster window has one element type, while MPI lets an operation use any type. So
 * a {@code ByteBuffer} is attached several times, once for each numeric type. Any other buffer is
 * attached once, with its own type.
 *
 * @param regions indexed by the ordinal of their element type; null for a type that has no region
 * @param stored the buffer's own element type
 * @param unitBytes the bytes in one unit of displacement
 */
record Exposure(List<@Nullable Region> regions, Basic stored, int unitBytes) {

  /** Collective: attaches the first bytes of a buffer, and returns every rank's part. */
  static List<Exposure> exchange(
      Context context, Window window, Buffer memory, int bytes, int unitBytes) {
    Basic stored = Objects.requireNonNull(Basic.of(memory));
    List<@Nullable Region> regions = new ArrayList<>();
    for (Basic basic : Basic.values()) {
      boolean viewable =
          basic == stored
              || (stored == Basic.BYTE && basic != Basic.BOOLEAN && basic != Basic.OBJECT);
      regions.add(
          viewable
              ? window.attach(Data.of(memory, 0, bytes / basic.bytes(), TypeMap.of(basic)).slice())
              : null);
    }
    return context.communicator().allGatherObject(new Exposure(regions, stored, unitBytes));
  }

  /**
   * Checks that the items lie in the window, and returns the element type in which to move them.
   * That is the items' own type, if it has a region and the items line up with that region's
   * elements. Otherwise it is the buffer's type.
   */
  Basic carrier(long displacement, int count, TypeMap type) {
    long start = displacement * unitBytes;
    long bytes = region(stored).length() * stored.bytes();
    long from = start + type.lowestByte(count);
    long to = start + type.endByte(count);
    if (from < 0 || to > bytes) {
      throw ErrorClass.RMA_RANGE.error(
          "the call needs bytes %s to %s of a window of %s bytes", from, to - 1, bytes);
    } else if (regions.get(type.wire().ordinal()) != null
        && fills(start, count, type, type.wire())) {
      return type.wire();
    } else if (fills(start, count, type, stored)) {
      return stored;
    }
    throw MpiError.leftOut(
        "access to part of an element of a window of " + stored, "make the window of a ByteBuffer");
  }

  private static boolean fills(long start, int count, TypeMap type, Basic basic) {
    int unit = basic.bytes();
    if (type.isDense()) {
      return start % unit == 0 && count * type.size() % unit == 0;
    }
    return (count == 1 || type.extent() % unit == 0)
        && type.runs().stream()
            .allMatch(run -> (start + run.start()) % unit == 0 && run.bytes() % unit == 0);
  }

  Region region(Basic basic) {
    return Objects.requireNonNull(regions.get(basic.ordinal()));
  }
}
