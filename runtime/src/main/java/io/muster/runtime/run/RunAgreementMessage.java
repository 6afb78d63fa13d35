package io.muster.runtime.run;

import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.group.Member;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages of {@link RunAgreement}. */
sealed interface RunAgreementMessage extends ControlMessage {
  /** The number of the collective run that the message is about. */
  long run();

  /**
   * The sender has called {@code run} and offers these ranks.
   *
   * @param held the latest proposal that the sender has accepted, if any
   */
  record Ready(long run, List<Member> ranks, RunAgreement.@Nullable World held)
      implements RunAgreementMessage {}

  record Propose(long run, RunAgreement.World world) implements RunAgreementMessage {}

  record Accept(long run) implements RunAgreementMessage {}

  record Decide(long run, RunAgreement.World world) implements RunAgreementMessage {}
}
