package io.muster.runtime.status;

import io.muster.runtime.control.ControlMessage;
import java.util.List;

/** One JVM asks another what its ranks are doing. */
public sealed interface StatusMessage extends ControlMessage {
  record Ask(int query) implements StatusMessage {}

  record Answer(int query, List<RankReport> reports) implements StatusMessage {}
}
