package io.muster.runtime.run;

import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.Death;
import io.muster.runtime.group.Incarnation;
import io.muster.runtime.group.Member;
import io.muster.runtime.group.RunId;
import io.muster.runtime.termination.RunVerdict;
import io.muster.runtime.termination.TerminationMessage;
import java.util.List;

/** What JVMs say to each other about one run. */
public sealed interface RunMessage extends ControlMessage {
  RunId run();

  /** All keep their order in one lane, but a death must follow the dead rank's messages. */
  @Override
  default boolean isBulky() {
    return !(this instanceof Died);
  }

  /** Tells whether the sender must hear if the receiver has no part in the run. */
  default boolean expectsAnswer() {
    return this instanceof Open
        || this instanceof Start
        || (this instanceof Termination t && t.message().expectsAnswer());
  }

  /** Begins a {@code call}, which may take so long. */
  record Open(RunId run, Result task, long limitNanos) implements RunMessage {}

  record Opened(RunId run, List<Member> ranks) implements RunMessage {}

  record Start(RunId run, List<Member> world, List<Integer> jvms) implements RunMessage {}

  /** Nobody wants the call's result any more. */
  record Stop(RunId run) implements RunMessage {}

  /** The sender has no part in the run, or none any more. */
  record Gone(RunId run) implements RunMessage {}

  record Died(RunId run, Death death) implements RunMessage {}

  /**
   * A rank's program has returned.
   *
   * @param silent whether that ends its JVM's part in a call, with no message sent or received
   */
  record Returned(RunId run, Incarnation incarnation, int id, Result result, boolean silent)
      implements RunMessage {}

  /** Ends a call at once. */
  record Conclude(RunId run, RunVerdict.End end) implements RunMessage {}

  record Handled(RunId run, List<Incarnation> dead) implements RunMessage {}

  record Termination(RunId run, TerminationMessage message) implements RunMessage {}
}
