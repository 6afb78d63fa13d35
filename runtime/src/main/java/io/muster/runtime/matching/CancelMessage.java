package io.muster.runtime.matching;

import io.muster.runtime.control.ControlMessage;

/** Cancelling a send whose envelope has left takes the receiver's word that it had not matched. */
public sealed interface CancelMessage extends ControlMessage {
  record Retract(int tag, int token) implements CancelMessage {}

  record Retracted(int token) implements CancelMessage {}
}
