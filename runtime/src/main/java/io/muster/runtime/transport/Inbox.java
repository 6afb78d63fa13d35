package io.muster.runtime.transport;

import org.jspecify.annotations.Nullable;

/** Where the transport delivers. */
public interface Inbox {
  /**
   * A message begins.
   *
   * @param header valid until the sink completes or aborts
   * @param whole whether the sink completes before anything else happens
   */
  Sink open(int jvm, Header header, boolean whole);

  /** Returns the lock to hold for {@link #open} and for its sink, beside the JVM's. */
  default @Nullable Guard guard() {
    return null;
  }

  /** Returns what takes the messages for an endpoint that has no mailbox, which it may open. */
  default Inbox resolve(long endpoint) {
    return this;
  }
}
