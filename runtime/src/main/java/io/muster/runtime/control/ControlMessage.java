package io.muster.runtime.control;

/**
 * A typed control message. Each protocol has a sealed interface of records that extends this one.
 * They travel through the transport like any message, so they may be of any size.
 */
public interface ControlMessage {
  /** Tells whether it can carry users' objects, and so must not hold up small messages. */
  default boolean isBulky() {
    return false;
  }

  /** Tells whether it can make something happen, and so holds off the end of its run. */
  default boolean isActivity() {
    return true;
  }
}
