package io.muster.runtime.membership;

import io.muster.runtime.control.ControlMessage;
import java.util.List;

/** What JVMs say to each other about who takes part in calls. */
public sealed interface RosterMessage extends ControlMessage {
  /** The sender's live ranks have changed. */
  record LiveRanks(List<Integer> ids) implements RosterMessage {}

  /** The coordinator's roster, for the receiver to adopt. */
  record Update(int round, RosterView view) implements RosterMessage {}

  /** {@code serves} is false until the sender has arrived. */
  record Updated(int round, boolean serves, List<Integer> liveRanks, RosterView view)
      implements RosterMessage {}

  /** A newcomer is ready for calls. */
  record Arrived(List<Integer> liveRanks) implements RosterMessage {}

  record Greeting(boolean serves, List<Integer> liveRanks, RosterView view)
      implements RosterMessage {}
}
