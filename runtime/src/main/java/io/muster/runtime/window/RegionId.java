package io.muster.runtime.window;

import io.muster.Region;
import io.muster.runtime.data.ElementType;

/**
 * A region is only a name: the target looks {@code serial} up on every access, so a stale or forged
 * one can reach no memory.
 *
 * @param communicator with {@code window}, tells a region of another window from one of this
 */
public record RegionId(
    long communicator, int window, int rank, int serial, long length, ElementType type)
    implements Region {

  @Override
  public String toString() {
    return "Region of %s[%d] on rank %d".formatted(type, length, rank);
  }
}
