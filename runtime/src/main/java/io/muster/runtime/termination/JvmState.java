package io.muster.runtime.termination;

import io.muster.runtime.event.Failure;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.status.RankReport;
import io.muster.runtime.transport.MessageCounts.Traffic;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One JVM's account of a run, at a moment when none of the run's threads there could move.
 *
 * @param traffic the run's messages to each JVM and those that have come whole from it, by JVM
 * @param activity changes whenever anything of the run starts, ends or wakes
 * @param jvms the run's JVMs, as far as this one knows
 * @param active the ids of the ranks whose programs have not ended
 * @param loose a failure that no call has thrown
 * @param held an end that an earlier coordinator announced
 */
public record JvmState(
    List<Traffic> traffic,
    long activity,
    List<Integer> jvms,
    RankOutcomes.Summary outcomes,
    List<Integer> active,
    List<Blocked> blocked,
    List<LockWait> lockWaits,
    OtherThreads otherThreads,
    @Nullable Failure loose,
    RunVerdict.@Nullable End held) {

  public record WaitId(int jvm, long serial) {}

  public record Blocked(WaitId id, RankReport report, WaitReason waitReason) {}

  /** A rank that waits for a lock in this JVM, and those who hold it. */
  public record LockWait(int id, List<Integer> holders) {}

  /**
   * Tells whether nothing waits or has gone wrong here, and nothing from here can wake another JVM.
   */
  boolean isInert() {
    return blocked.isEmpty()
        && outcomes.deaths().isEmpty()
        && loose == null
        && traffic.stream().allMatch(peer -> peer.sent() == 0);
  }

  boolean showsNoChangeSince(@Nullable JvmState earlier) {
    return earlier != null && activity == earlier.activity && traffic.equals(earlier.traffic);
  }
}
