package io.muster.runtime.transport;

import org.jspecify.annotations.Nullable;

/** Takes the messages that the transport delivers. */
public interface Inbox {
  /**
   * Called when a message begins to arrive. Returns the sink for the message's payload.
   *
   * @param header valid until the sink completes or aborts
   * @param whole whether the whole payload is here, so that the sink completes before anything else
   *     happens
   */
  Sink open(int jvm, Header header, boolean whole);

  /**
   * Returns the rank's lock that the caller must hold, beside the JVM's, to call {@link #open} and
   * the sink. Returns null if the JVM's lock is enough.
   */
  default @Nullable Guard guard() {
    return null;
  }

  /** Returns the inbox for an endpoint that has no mailbox. This may open the endpoint. */
  default Inbox resolve(long endpoint) {
    return this;
  }
}
