package io.muster.runtime.run;

import io.muster.runtime.control.ControlMessage;
import java.util.List;

/** What JVMs say to each other about who takes part in calls. */
public sealed interface RosterMessage extends ControlMessage {
  /** The sender's live ranks have changed. */
  record LiveRanks(List<Integer> ids) implements RosterMessage {}
}
