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

/** What JVMs say to each other about runs. {@link Calls} explains those that only calls use. */
public sealed interface RunMessage extends ControlMessage {
  /**
   * These messages share the lane for large ones, which keeps them in order. The exception is
   * {@link Died}, which must travel behind the dead rank's own messages.
   */
  @Override
  default boolean isBulky() {
    return !(this instanceof Died);
  }

  /** Messages that were waiting for the same link, in order. */
  record Batch(List<OfRun> messages) implements RunMessage {}

  /** A message about one run. */
  sealed interface OfRun extends RunMessage {
    RunId run();

    /** Tells whether the sender must hear if the receiver has no part in the run. */
    default boolean expectsAnswer() {
      return this instanceof Ask
          || this instanceof Open
          || this instanceof Start
          || (this instanceof Termination t && t.message().expectsAnswer());
    }
  }

  /** Begins a call on one rank, which the receiver runs by itself. */
  record Ask(RunId run, CallRequest request, int rankId) implements OfRun {}

  /** How the call that an {@link Ask} began has turned out. */
  record Answer(RunId run, Run.Conclusion conclusion) implements OfRun {}

  /**
   * Asks for the receiver's part of a call's world.
   *
   * @param rankIds the ranks that are wanted, or none for all
   * @param jvms the caller, and every JVM that it asks
   */
  record Open(RunId run, CallRequest request, List<Integer> rankIds, List<Integer> jvms)
      implements OfRun {}

  record Opened(RunId run, List<Member> ranks) implements OfRun {}

  record Start(RunId run, List<Member> world, List<Integer> jvms) implements OfRun {}

  /** Nobody wants the call's result any more. */
  record Stop(RunId run) implements OfRun {}

  /** The sender has no part in the run, or none any more. */
  record Gone(RunId run) implements OfRun {}

  record Died(RunId run, Death death) implements OfRun {}

  /**
   * A rank's program has returned.
   *
   * @param silent whether that ends its JVM's part in a call, with no message sent or received
   */
  record Returned(RunId run, Incarnation incarnation, int id, Result result, boolean silent)
      implements OfRun {}

  /** Ends a call at once. */
  record Conclude(RunId run, RunVerdict.End end) implements OfRun {}

  record Handled(RunId run, List<Incarnation> dead) implements OfRun {}

  record Termination(RunId run, TerminationMessage message) implements OfRun {}
}
