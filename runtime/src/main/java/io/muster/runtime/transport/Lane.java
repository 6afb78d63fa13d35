package io.muster.runtime.transport;

/**
 * Messages in one lane arrive whole and in the order sent. The lanes of a channel take turns frame
 * by frame, so a large message delays no small one in another lane, and a fragment needs no name
 * but its lane's.
 */
public enum Lane {
  /** Envelopes, eager messages and small control messages. */
  MESSAGE,
  /** The data of rendezvous messages. */
  BULK,
  /** Control messages that carry users' objects. */
  OBJECT,
  /** One-sided operations and their replies. */
  WINDOW
}
