package io.muster.runtime.recovery;

import io.muster.runtime.signal.Signal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages of {@link Consensus}. {@code direct} tells a coordinator's from the tree's. */
public sealed interface ConsensusSignal extends Signal {
  /** Which of the group's agreements, counted from 0. */
  long instance();

  /** Says that an agreement has begun, which a member that has returned would not know. */
  record Summon(long instance, boolean direct) implements ConsensusSignal {}

  /** A subtree's votes, or one member's vote and the proposal it holds. */
  record Ballot(long instance, boolean direct, List<Vote> votes, @Nullable Decision held)
      implements ConsensusSignal {}

  record Propose(long instance, Decision proposal) implements ConsensusSignal {}

  record Accept(long instance, int round) implements ConsensusSignal {}

  record Decide(long instance, Decision decision) implements ConsensusSignal {}
}
