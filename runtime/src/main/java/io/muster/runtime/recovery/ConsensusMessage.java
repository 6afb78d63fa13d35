package io.muster.runtime.recovery;

import io.muster.runtime.control.ControlMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages of {@link Consensus}. {@code direct} tells a coordinator's from the tree's. */
public sealed interface ConsensusMessage extends ControlMessage {
  /** Which of the group's agreements, counted from 0. */
  long instance();

  /** Says that an agreement has begun, which a member that has returned would not know. */
  record RequestVotes(long instance, boolean direct) implements ConsensusMessage {}

  /** A subtree's votes, or one member's vote and the proposal it holds. */
  record Ballot(long instance, boolean direct, List<Vote> votes, @Nullable Decision held)
      implements ConsensusMessage {}

  record Propose(long instance, Decision proposal) implements ConsensusMessage {}

  record Accept(long instance, int round) implements ConsensusMessage {}

  record Decide(long instance, Decision decision) implements ConsensusMessage {}
}
