package io.muster.runtime.data;

import java.util.Arrays;

/** Views a span as a row-major array of any dimension. */
public final class Boxes {
  private Boxes() {}

  /** Returns the box that begins at {@code starts} and has the given length in each dimension. */
  public static Span cut(Span array, int[] sizes, int[] starts, int[] lengths) {
    if (starts.length != sizes.length || lengths.length != sizes.length) {
      throw new IllegalArgumentException(
          "a box has %s sizes, %s starts and %s lengths"
              .formatted(sizes.length, starts.length, lengths.length));
    }
    checkSizes(array, sizes);
    int[] strides = strides(sizes);
    int offset = 0;
    boolean empty = false;
    for (int d = 0; d < sizes.length; d++) {
      if (starts[d] < 0 || lengths[d] < 0 || lengths[d] > sizes[d] - starts[d]) {
        throw new IllegalArgumentException(
            "a box of %s at %s does not fit an array of %s"
                .formatted(
                    Arrays.toString(lengths), Arrays.toString(starts), Arrays.toString(sizes)));
      }
      offset += starts[d] * strides[d];
      empty |= lengths[d] == 0;
    }
    return empty ? array.strided(0, 0, 0) : array.cut(offset, Loops.of(lengths, strides));
  }

  /**
   * Returns the cells in column-major order, in which the first index runs fastest. A cell has
   * {@code width} elements, which stay together.
   */
  public static Span transposed(Span array, int[] sizes, int width) {
    int[] withCells = Arrays.copyOf(sizes, sizes.length + 1);
    withCells[sizes.length] = width;
    checkSizes(array, withCells);
    return array.length() == 0
        ? array
        : array.cut(0, Loops.of(reversedButLast(withCells), reversedButLast(strides(withCells))));
  }

  /** Throws unless the span has just as many elements as an array of these sizes. */
  public static void checkSizes(Span array, int[] sizes) {
    long product = 1;
    for (int size : sizes) {
      if (size < 0) {
        throw new IllegalArgumentException(
            "the sizes " + Arrays.toString(sizes) + " hold a negative one");
      }
      product = Math.min(product * size, 1L << 31);
    }
    if (product != array.length()) {
      throw new IllegalArgumentException(
          "an array of %s has %s elements, but the slice has %s"
              .formatted(
                  Arrays.toString(sizes),
                  product > Integer.MAX_VALUE ? "2^31 or more" : product,
                  array.length()));
    }
  }

  private static int[] strides(int[] sizes) {
    int[] strides = new int[sizes.length];
    for (int d = sizes.length - 1, stride = 1; d >= 0; d--) {
      strides[d] = stride;
      stride *= sizes[d];
    }
    return strides;
  }

  private static int[] reversedButLast(int[] values) {
    int last = values.length - 1;
    int[] reversed = new int[values.length];
    Arrays.setAll(reversed, i -> values[i == last ? last : last - 1 - i]);
    return reversed;
  }
}
