package io.muster.test.messages;

import java.util.SplittableRandom;

/** How a {@link Memory} lays out its elements. */
public enum Shape {
  PLAIN,
  STRIDED,
  /** Blocks of any length, empty ones too, in shuffled order. */
  INDEXED,
  /** Indexed blocks of a strided view. */
  NESTED;

  public static Shape any(SplittableRandom random) {
    return random.nextBoolean() ? PLAIN : values()[random.nextInt(values().length)];
  }
}
