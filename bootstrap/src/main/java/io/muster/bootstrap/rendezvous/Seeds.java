package io.muster.bootstrap.rendezvous;

import io.muster.runtime.membership.RosterEntry;
import java.util.List;
import java.util.Set;

/** Whom a JVM asks when it looks for its job. Each is named by its endpoint. */
interface Seeds {
  /** Returns the seeds as they are now. */
  Set<String> endpoints();

  /** Returns what is known of the job in which this JVM, or its predecessor, was last. */
  default Discovery.Past past(Set<String> seeds) {
    return Discovery.Past.NONE;
  }

  /** This JVM is in a job of these members. It is called periodically. */
  default void onMembers(List<RosterEntry> roster, Set<String> seeds) {}
}
