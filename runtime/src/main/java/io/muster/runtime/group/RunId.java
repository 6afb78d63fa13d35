package io.muster.runtime.group;

import org.jspecify.annotations.Nullable;

/**
 * What every JVM calls one run.
 *
 * @param origin the JVM whose {@code call} it is, or {@link #COLLECTIVE}
 */
public record RunId(int origin, long serial) {
  public static final int COLLECTIVE = -1;

  // A record's own methods go through method handles, which are slow until they are compiled.

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RunId that && origin == that.origin && serial == that.serial;
  }

  @Override
  public int hashCode() {
    return 31 * origin + Long.hashCode(serial);
  }
}
