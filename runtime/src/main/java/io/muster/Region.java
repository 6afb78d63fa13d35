package io.muster;

/**
 * Memory attached to a {@link Window}. A small value: send it to whoever needs it. No method
 * throws.
 */
public interface Region {
  /** Local: returns the rank that holds the memory. */
  int rank();

  /** Local: returns the number of elements. */
  long length();
}
