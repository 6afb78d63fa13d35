package io.muster.runtime.status;

import io.muster.runtime.signal.Signal;
import java.util.List;

/** One JVM asks another what its ranks are doing. */
public sealed interface StatusSignal extends Signal {
  record Ask(int survey) implements StatusSignal {}

  record Answer(int survey, List<RankReport> reports) implements StatusSignal {}
}
