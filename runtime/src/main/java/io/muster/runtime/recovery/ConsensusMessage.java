package io.muster.runtime.recovery;

import io.muster.runtime.control.ControlMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages of {@link Consensus}. */
public sealed interface ConsensusMessage extends ControlMessage {
  /** Which of the group's agreements, counted from 0. */
  long instance();

  /** Counts only where the receiver knows of exactly the same deaths. */
  sealed interface InRound extends ConsensusMessage {
    List<Integer> failed();
  }

  /**
   * Asks a child for its subtree's votes. It also tells a member whose program has returned that an
   * agreement has begun.
   */
  record RequestVotes(long instance, List<Integer> failed) implements InRound {}

  /** A subtree's votes, and the latest proposal that is held in it. */
  record Ballot(long instance, List<Integer> failed, List<Vote> votes, @Nullable Decision held)
      implements InRound {}

  record Propose(long instance, List<Integer> failed, Decision proposal) implements InRound {}

  /** The sender's whole subtree holds the proposal. */
  record Accept(long instance, List<Integer> failed) implements InRound {}

  record Decide(long instance, Decision decision) implements ConsensusMessage {}
}
