package io.muster;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/** A call needs a rank that is dead, or whose program threw. */
public final class RankFailedException extends MusterException {
  private static final long serialVersionUID = 1L;

  /** The dead ranks. */
  private final TreeSet<Integer> ranks;

  /** Creates one for the given dead ranks. */
  public RankFailedException(String message, Set<Integer> ranks) {
    super(message);
    this.ranks = new TreeSet<>(ranks);
  }

  /** Local: returns the dead ranks, numbered as in the communicator of the call. */
  public Set<Integer> ranks() {
    return Collections.unmodifiableSet(ranks);
  }
}
