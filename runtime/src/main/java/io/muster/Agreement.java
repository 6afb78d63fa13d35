package io.muster;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/**
 * The answer of {@link Communicator#agree}, the same on every survivor.
 *
 * @param value the AND of the survivors' votes
 * @param failedRanks the ranks that the survivors agree are dead
 */
public record Agreement(boolean value, Set<Integer> failedRanks) {
  /** Keeps an unmodifiable, sorted copy of the ranks. */
  public Agreement {
    failedRanks = Collections.unmodifiableSet(new TreeSet<>(failedRanks));
  }
}
