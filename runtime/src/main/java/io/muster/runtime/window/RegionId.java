package io.muster.runtime.window;

import io.muster.Added;
import io.muster.Region;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A region is only a name. Every access first looks whether {@code serial} is still attached at the
 * target, or the stamp still in its slot, so a stale region can reach no memory.
 *
 * @param communicator with {@code window}, tells a region of another window from one of this
 * @param place null unless another process of the target's host can map the memory
 * @param allocations the ids of the allocations in which a region without a {@code place} lies, as
 *     one with gaps does; null for any other region
 */
public record RegionId(
    long communicator,
    int window,
    int rank,
    int serial,
    long length,
    ElementType type,
    @Added @Nullable Place place,
    @Added @Nullable List<Long> allocations)
    implements Region {

  /** Where a region lies in {@link AllocatedMemory}, from which byte on, and its slot there. */
  public record Place(
      MemoryFiles.Address address, int offset, boolean bigEndian, int slot, long stamp) {}

  /** Tells whether so many elements from an offset on lie within the region. */
  public boolean holds(long offset, int count) {
    return offset >= 0 && offset <= length - count;
  }

  /**
   * Tells whether a span lies in an allocation that holds any of this region. An origin that has a
   * view of the allocation can then overlap the region, even if it cannot map the region itself.
   */
  public boolean sharesAllocationWith(Span span) {
    if (span.isPlain() || (place == null && allocations == null)) {
      return false;
    }
    List<Long> ofSpan = Allocations.idsOf(span);
    return (place != null && ofSpan.contains(place.address().id()))
        || (allocations != null && !Collections.disjoint(allocations, ofSpan));
  }

  @Override
  public String toString() {
    return "Region of %s[%s] on rank %s".formatted(type, length, rank);
  }
}
