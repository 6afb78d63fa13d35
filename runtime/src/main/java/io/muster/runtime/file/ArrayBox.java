package io.muster.runtime.file;

import io.muster.runtime.data.Boxes;
import io.muster.runtime.data.Span;
import java.util.Arrays;

/** A box of a row-major array that may be too large for any one rank. Nobody changes its arrays. */
public record ArrayBox(long[] shape, long[] start, int[] lengths) {
  /** The most that every version of NumPy opens. */
  static final int MAX_DIMENSIONS = 32;

  /** So that a position in bytes fits a long. */
  private static final long MAX_ELEMENTS = 1L << 59;

  public static ArrayBox checked(long[] shape, long[] start, int[] lengths) {
    ArrayBox box = new ArrayBox(shape.clone(), start.clone(), lengths.clone());
    if (start.length != shape.length || lengths.length != shape.length) {
      throw new IllegalArgumentException(box + " differ in their number of dimensions");
    } else if (shape.length > MAX_DIMENSIONS) {
      throw new IllegalArgumentException(
          "an array has up to %s dimensions, not %s".formatted(MAX_DIMENSIONS, shape.length));
    }
    double elements = 1;
    for (int d = 0; d < shape.length; d++) {
      if (shape[d] < 0 || start[d] < 0 || lengths[d] < 0 || lengths[d] > shape[d] - start[d]) {
        throw new IllegalArgumentException("there are no " + box);
      }
      elements *= (double) Math.max(1, shape[d]);
    }
    if (elements >= (double) MAX_ELEMENTS) {
      throw new IllegalArgumentException("no file holds an array of " + Arrays.toString(shape));
    } else if (box.elements() > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(box + " are 2^31 or more, which no slice holds");
    }
    return box;
  }

  long elements() {
    long product = 1;
    for (int length : lengths) {
      product *= length;
    }
    return product;
  }

  long arrayElements() {
    return Arrays.stream(shape).reduce(1, Math::multiplyExact);
  }

  /** Returns the place of its first element in the whole array. */
  long offset() {
    long offset = 0;
    for (int d = 0; d < shape.length; d++) {
      offset = offset * shape[d] + start[d];
    }
    return offset;
  }

  /** Returns the same box of the array with its dimensions in reverse. */
  ArrayBox transposed() {
    int n = shape.length;
    ArrayBox box = new ArrayBox(new long[n], new long[n], new int[n]);
    for (int d = 0; d < n; d++) {
      box.shape[d] = shape[n - 1 - d];
      box.start[d] = start[n - 1 - d];
      box.lengths[d] = lengths[n - 1 - d];
    }
    return box;
  }

  /** Returns the same box of the array with a further, last dimension of two. */
  ArrayBox ofPairs() {
    int n = shape.length;
    ArrayBox box =
        new ArrayBox(
            Arrays.copyOf(shape, n + 1),
            Arrays.copyOf(start, n + 1),
            Arrays.copyOf(lengths, n + 1));
    box.shape[n] = 2;
    box.lengths[n] = 2;
    return box;
  }

  /** Returns the index in the whole array of this box's nth element. */
  long[] indexOf(int nth) {
    long[] index = start.clone();
    for (int d = shape.length - 1, rest = nth; d >= 0; rest /= lengths[d--]) {
      index[d] += rest % lengths[d];
    }
    return index;
  }

  boolean contains(long[] index) {
    for (int d = 0; d < shape.length; d++) {
      if (index[d] < start[d] || index[d] >= end(d)) {
        return false;
      }
    }
    return true;
  }

  boolean overlaps(ArrayBox other) {
    for (int d = 0; d < shape.length; d++) {
      if (Math.max(start[d], other.start[d]) >= Math.min(end(d), other.end(d))) {
        return false;
      }
    }
    return true;
  }

  /** Of a span that holds this box, returns the elements that are in the other box too. */
  Span shared(Span elements, ArrayBox other) {
    if (!overlaps(other)) {
      return elements.strided(0, 0, 0);
    }
    int[] from = new int[shape.length];
    int[] counts = new int[shape.length];
    for (int d = 0; d < shape.length; d++) {
      from[d] = (int) (Math.max(start[d], other.start[d]) - start[d]);
      counts[d] = (int) (Math.min(end(d), other.end(d)) - start[d] - from[d]);
    }
    return Boxes.cut(elements, lengths, from, counts);
  }

  private long end(int dimension) {
    return start[dimension] + lengths[dimension];
  }

  @Override
  public String toString() {
    return "%s elements at %s in an array of %s"
        .formatted(Arrays.toString(lengths), Arrays.toString(start), Arrays.toString(shape));
  }
}
