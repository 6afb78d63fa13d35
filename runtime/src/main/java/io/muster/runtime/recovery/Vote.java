package io.muster.runtime.recovery;

import io.muster.runtime.group.Member;
import java.util.List;

/**
 * What one member brings to an agreement.
 *
 * @param count the ranks that a spawn asks for
 * @param endpoint this member's end of the communicator that may result
 * @param offered ranks in this member's JVM that are ready to join
 */
public record Vote(
    int member, Intent intent, int count, boolean flag, long endpoint, List<Member> offered) {

  /** The call that the member is in. */
  public enum Intent {
    /** It has returned or closed the communicator, and only keeps the protocol going. */
    ABSENT,
    AGREE,
    SHRINK,
    SPAWN,
    REPAIR,
    /** A JVM opens a run. */
    RUN
  }
}
