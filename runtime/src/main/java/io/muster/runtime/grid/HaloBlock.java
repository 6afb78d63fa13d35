package io.muster.runtime.grid;

import io.muster.MismatchException;
import io.muster.runtime.data.Boxes;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What one rank tells the others when a halo exchange is planned.
 *
 * @param sizes of its block, ghost cells included
 */
public record HaloBlock(ElementType type, int width, int[] sizes) {
  private static final int SIZES_AT = 2;

  public static HaloBlock checked(Topology topology, Span array, int[] sizes, int width) {
    topology.checkCount(sizes.length, "sizes");
    Boxes.checkSizes(array, sizes);
    if (width < 0 || Arrays.stream(sizes).anyMatch(size -> size < 2L * width)) {
      throw new IllegalArgumentException(
          "a block of %s cannot include %s ghost cells on each side"
              .formatted(Arrays.toString(sizes), width));
    }
    return new HaloBlock(array.type(), width, sizes.clone());
  }

  public int[] encode() {
    return IntStream.concat(IntStream.of(type.ordinal(), width), Arrays.stream(sizes)).toArray();
  }

  public static HaloBlock decode(int[] values) {
    return new HaloBlock(
        ElementType.ofCode(values[0]),
        values[1],
        Arrays.copyOfRange(values, SIZES_AT, values.length));
  }

  /** Every rank checks all the blocks, and so throws the same. */
  static void checkFit(Topology topology, List<HaloBlock> blocks) {
    for (int rank = 1; rank < blocks.size(); rank++) {
      int[] place = topology.coordinates(rank);
      for (int d = 0; d < place.length; d++) {
        int before = topology.neighbor(rank, d, -1);
        if (place[d] > 0 && !blocks.get(rank).hasSameFace(blocks.get(before), d)) {
          throw new MismatchException(
              "the faces of neighbours in dimension %s disagree: rank %s has %s, but rank %s has %s"
                  .formatted(d, before, blocks.get(before), rank, blocks.get(rank)));
        }
      }
    }
  }

  private boolean hasSameFace(HaloBlock other, int across) {
    return type == other.type
        && width == other.width
        && IntStream.range(0, sizes.length)
            .allMatch(d -> d == across || sizes[d] == other.sizes[d]);
  }

  @Override
  public String toString() {
    return type + Arrays.toString(sizes) + " with a width of " + width;
  }
}
