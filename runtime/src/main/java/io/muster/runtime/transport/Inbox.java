package io.muster.runtime.transport;

/** Where the transport delivers. */
public interface Inbox {
  /**
   * A message begins.
   *
   * @param header valid until the sink completes or aborts
   * @param whole whether the sink completes before anything else happens
   */
  Sink open(int jvm, Header header, boolean whole);
}
