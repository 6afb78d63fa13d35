package io.muster.runtime.control;

/**
 * A typed control message. Each protocol has a sealed interface of records that extends this one.
 * They travel through the transport like any message, so they may be of any size.
 */
public interface ControlMessage {
  /**
   * Tells whether this message can carry users' objects. Such messages have a lane of their own, so
   * that they do not hold up small ones.
   */
  default boolean isBulky() {
    return false;
  }

  /**
   * Tells whether this message can make something happen. If so, its run cannot end while the
   * message is in flight.
   */
  default boolean isActivity() {
    return true;
  }
}
