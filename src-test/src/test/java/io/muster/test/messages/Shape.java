package io.muster.test.messages;

import java.util.SplittableRandom;

/** How a {@link Memory} lays out its elements. */
public enum Shape {
  PLAIN,
  STRIDED,
  /** Blocks of any length, empty ones too, in shuffled order. */
  INDEXED,
  /** Indexed blocks of a strided view. */
  NESTED,
  /** The far corner of a three-dimensional array. */
  BOX,
  /** The second half of the elements, then the first, interleaved in one array. */
  CONCATENATED;

  public static Shape any(SplittableRandom random) {
    return random.nextBoolean() ? PLAIN : values()[random.nextInt(values().length)];
  }
}
