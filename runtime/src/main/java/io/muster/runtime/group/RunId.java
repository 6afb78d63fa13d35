package io.muster.runtime.group;

/**
 * What every JVM calls one run.
 *
 * @param origin the JVM whose {@code call} it is, or {@link #COLLECTIVE}
 */
public record RunId(int origin, long serial) {
  public static final int COLLECTIVE = -1;
}
