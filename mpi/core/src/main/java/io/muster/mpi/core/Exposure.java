package io.muster.mpi.core;

import io.muster.Region;
import io.muster.Window;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part of an MPI window, as the other ranks know it. Muster's regions have an element
 * type and MPI's windows have none. So bytes are attached once for each type, while a buffer of any
 * other type can only be attached as that.
 *
 * @param regions by the ordinal of their element type; null for a type that has none
 * @param stored the buffer's own element type
 * @param unitBytes what a displacement counts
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
   * Returns the element type in which to reach so many items at a displacement: their own if there
   * is a region of it whose elements they fill, and otherwise the buffer's.
   */
  Basic carrier(long displacement, int count, TypeMap type) {
    long start = displacement * unitBytes;
    long bytes = region(stored).length() * stored.bytes();
    long last = (count - 1) * type.extent();
    long from = start + type.trueLowerBound() + Math.min(0, last);
    long to = start + type.trueUpperBound() + Math.max(0, last);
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
