package io.muster.runtime.termination;

import io.muster.runtime.event.WaitReason;
import io.muster.runtime.status.RankReport;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One JVM's account of a run, at a moment when none of the run's threads there could move.
 *
 * @param sent the run's messages to each JVM from {@code firstJvm} on
 * @param received those that have come whole from each JVM
 * @param activity changes whenever anything of the run starts, ends or wakes
 * @param jvms the run's JVMs, as far as this one knows
 * @param active the ids of the ranks whose programs have not ended
 * @param mismatch a disagreement on a collective that no call has thrown
 * @param held an end that an earlier coordinator announced
 */
public record JvmState(
    int firstJvm,
    long[] sent,
    long[] received,
    long activity,
    List<Integer> jvms,
    RankOutcomes.Summary outcomes,
    List<Integer> active,
    List<Blocked> blocked,
    List<LockWait> lockWaits,
    OtherThreads otherThreads,
    @Nullable String mismatch,
    RunVerdict.@Nullable End held) {

  public record WaitId(int jvm, long serial) {}

  public record Blocked(WaitId id, RankReport report, WaitReason waitReason) {}

  /** A rank that waits for a lock in this JVM, and those who hold it. */
  public record LockWait(int id, List<Integer> holders) {}

  long sentTo(int jvm) {
    return countOf(jvm, sent);
  }

  long receivedFrom(int jvm) {
    return countOf(jvm, received);
  }

  private long countOf(int jvm, long[] counts) {
    int at = jvm - firstJvm;
    return at >= 0 && at < counts.length ? counts[at] : 0;
  }

  /**
   * Tells whether nothing waits or has gone wrong here, and nothing from here can wake another JVM.
   */
  boolean isInert() {
    return blocked.isEmpty()
        && outcomes.deaths().isEmpty()
        && mismatch == null
        && Arrays.stream(sent).allMatch(count -> count == 0);
  }

  boolean showsNoChangeSince(@Nullable JvmState earlier) {
    return earlier != null
        && activity == earlier.activity
        && Arrays.equals(sent, earlier.sent)
        && Arrays.equals(received, earlier.received);
  }
}
