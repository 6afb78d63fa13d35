package io.muster.runtime.matching;

import io.muster.runtime.control.ControlMessage;

/**
 * The control messages that end a send after its envelope has left. To cancel such a send, the
 * sender asks with {@link Retract}. The receiver answers with {@link Retracted} only if no receive
 * has matched the message.
 */
public sealed interface CancelMessage extends ControlMessage {
  record Retract(int tag, int token) implements CancelMessage {}

  record Retracted(int token) implements CancelMessage {}

  /**
   * An interrupted sender has given its send up, because the receiver neither answered the {@link
   * Retract} nor took the data.
   *
   * @param dataBegun whether some of the data had left
   */
  record Withdrawn(int tag, int token, boolean dataBegun) implements CancelMessage {}

  /** The receiver has no heap for the object behind an envelope. */
  record Refused(int token) implements CancelMessage {}
}
