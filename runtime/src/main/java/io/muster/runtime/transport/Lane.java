package io.muster.runtime.transport;

/**
 * One of the queues of a channel. Messages in one lane arrive whole and in the order sent. The
 * lanes take turns frame by frame, so a large message delays no small one in another lane. A lane
 * sends one message at a time, so a fragment needs to name only its lane.
 */
public enum Lane {
  /** Envelopes, eager messages and small control messages. */
  MESSAGE,
  /** The data that a receiver has pulled. */
  BULK,
  /** Control messages that carry users' objects. */
  OBJECT,
  /** One-sided operations and their replies. */
  WINDOW
}
