package io.muster.runtime.termination;

import java.util.List;

/** What a run's {@link TerminationDetector} and the voter in each of its JVMs say to each other. */
public sealed interface TerminationMessage {
  default boolean expectsAnswer() {
    return this instanceof Poll || this instanceof Recount || this instanceof Announce;
  }

  /** Asks for a {@link Count} as soon as the receiver has nothing running. */
  record Poll(int round) implements TerminationMessage {}

  record Count(int round, JvmState state) implements TerminationMessage {}

  /** Asks the coordinator for a new round. */
  record Recount() implements TerminationMessage {}

  /**
   * To be held, and acted on only at {@link Proceed}.
   *
   * @param newcomers the JVMs that must hear it although a successor may not know of them
   */
  record Announce(int round, RunVerdict verdict, List<Integer> newcomers)
      implements TerminationMessage {}

  record Noted(int round) implements TerminationMessage {}

  record Proceed() implements TerminationMessage {}
}
