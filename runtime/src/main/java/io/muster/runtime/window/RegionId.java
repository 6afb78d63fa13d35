package io.muster.runtime.window;

import io.muster.Added;
import io.muster.Region;
import io.muster.runtime.data.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * A region is only a name. Every access first looks whether {@code serial} is still attached at the
 * target, or the stamp still in its slot, so a stale region can reach no memory.
 *
 * @param communicator with {@code window}, tells a region of another window from one of this
 * @param place null unless another process of the target's host can map the memory
 */
public record RegionId(
    long communicator,
    int window,
    int rank,
    int serial,
    long length,
    ElementType type,
    @Added @Nullable Place place)
    implements Region {

  /** Where a region lies in {@link AllocatedMemory}, from which byte on, and its slot there. */
  public record Place(
      MemoryFiles.Address address, int offset, boolean bigEndian, int slot, long stamp) {}

  /** Tells whether so many elements from an offset on lie within the region. */
  public boolean holds(long offset, int count) {
    return offset >= 0 && offset <= length - count;
  }

  @Override
  public String toString() {
    return "Region of %s[%s] on rank %s".formatted(type, length, rank);
  }
}
