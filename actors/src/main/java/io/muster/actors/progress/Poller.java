package io.muster.actors.progress;

import org.jspecify.annotations.Nullable;

/** What a thread looks at, over and over, while it waits in the {@link WaitLoop}. */
interface Poller {
  /**
   * Looks once, and tells whether there is news that may end the wait. The caller holds no lock.
   *
   * @param affinity the wait's affinity. The caller may run user code with that affinity itself.
   * @param idleNanos how long there has been no news
   */
  boolean poll(@Nullable Object affinity, long idleNanos);

  /** Tells whether no other thread looks at the same things. It is only a hint. */
  boolean isAlone();
}
