package io.muster.runtime.matching;

import io.muster.runtime.control.ControlMessage;

/** Cancelling a send whose envelope has left takes the receiver's word that it had not matched. */
public sealed interface CancelMessage extends ControlMessage {
  record Retract(int tag, int token) implements CancelMessage {}

  record Retracted(int token) implements CancelMessage {}

  /**
   * An interrupted sender has stopped waiting for that word, or for room for its data.
   *
   * @param dataBegun whether some of the data had left
   */
  record Withdrawn(int tag, int token, boolean dataBegun) implements CancelMessage {}

  /** The receiver has no heap for the object behind an envelope. */
  record Refused(int token) implements CancelMessage {}
}
