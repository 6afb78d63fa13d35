package io.muster.test.collectives;

import java.util.List;

/** The collectives over slices. */
enum Collective {
  BROADCAST,
  REDUCE,
  ALL_REDUCE,
  ALL_REDUCE_APART,
  REDUCE_SCATTER,
  SCAN,
  EXCLUSIVE_SCAN,
  GATHER,
  GATHER_COUNTED,
  SCATTER,
  SCATTER_COUNTED,
  ALL_GATHER,
  ALL_GATHER_COUNTED,
  ALL_TO_ALL,
  ALL_TO_ALL_COUNTED;

  boolean reduces() {
    return compareTo(REDUCE) >= 0 && compareTo(EXCLUSIVE_SCAN) <= 0;
  }

  boolean isCounted() {
    return name().endsWith("COUNTED");
  }

  /** Tells whether the elements must divide into equal blocks. */
  boolean isEven() {
    return List.of(REDUCE_SCATTER, GATHER, SCATTER, ALL_GATHER, ALL_TO_ALL).contains(this);
  }
}
