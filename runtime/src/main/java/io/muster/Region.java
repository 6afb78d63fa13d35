package io.muster;

/** Memory attached to a {@link Window}. A small value: send it to whoever needs it. */
public interface Region {
  /** Returns the rank that holds the memory. Local. */
  int rank();

  /** Returns the number of elements. Local. */
  long length();
}
