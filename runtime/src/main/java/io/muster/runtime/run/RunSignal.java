package io.muster.runtime.run;

import io.muster.runtime.census.Tally;
import io.muster.runtime.census.Verdict;
import io.muster.runtime.communicator.Member;
import io.muster.runtime.communicator.Place;
import io.muster.runtime.event.Result;
import io.muster.runtime.recovery.Death;
import io.muster.runtime.signal.Signal;
import java.util.List;

/** What JVMs say to each other about one run. */
public sealed interface RunSignal extends Signal {
  RunId run();

  /** All keep their order in one lane, but a death must follow the dead rank's messages. */
  @Override
  default boolean isBulky() {
    return !(this instanceof Died);
  }

  /** Begins a {@code call}. */
  record Open(RunId run, byte[] task) implements RunSignal {}

  record Opened(RunId run, List<Member> ranks) implements RunSignal {}

  record Start(RunId run, List<Member> world, List<Integer> jvms) implements RunSignal {}

  /** The sender has no part in the run, or none any more. */
  record Gone(RunId run) implements RunSignal {}

  record Died(RunId run, Death death) implements RunSignal {}

  record Returned(RunId run, Place place, int id, Result result) implements RunSignal {}

  record Handled(RunId run, List<Place> dead) implements RunSignal {}

  /** Asks for a {@link Count} as soon as the receiver has nothing running. */
  record Poll(RunId run, int round) implements RunSignal {}

  record Count(RunId run, int round, Tally tally) implements RunSignal {}

  /** Asks the coordinator for a new round. */
  record Recount(RunId run) implements RunSignal {}

  /** To be held, and acted on only at {@link Proceed}. */
  record Announce(RunId run, int round, Verdict verdict) implements RunSignal {}

  record Noted(RunId run, int round) implements RunSignal {}

  record Proceed(RunId run) implements RunSignal {}
}
