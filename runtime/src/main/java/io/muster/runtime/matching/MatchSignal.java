package io.muster.runtime.matching;

import io.muster.runtime.signal.Signal;

/** Cancelling a send whose envelope has left takes the receiver's word that it had not matched. */
public sealed interface MatchSignal extends Signal {
  record Retract(int tag, int token) implements MatchSignal {}

  record Retracted(int token) implements MatchSignal {}
}
