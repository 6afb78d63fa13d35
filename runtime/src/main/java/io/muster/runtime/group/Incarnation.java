package io.muster.runtime.group;

import org.jspecify.annotations.Nullable;

/**
 * Names one life of one rank. A replacement has the dead rank's id, but another incarnation.
 *
 * @param jvm the index of the rank's JVM, which a job never uses twice
 * @param slot counts the ranks that the JVM has created
 */
public record Incarnation(int jvm, int slot) {
  // A record's own methods go through method handles, which are slow until they are compiled.

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Incarnation that && jvm == that.jvm && slot == that.slot;
  }

  @Override
  public int hashCode() {
    return 31 * jvm + slot;
  }
}
