package io.muster.bootstrap.control;

import io.muster.runtime.resilient.LoopProgress;
import java.util.List;

/**
 * What a JVM tells {@code muster status} of itself, apart from what its ranks wait for.
 *
 * @param heapUsedBytes includes garbage that has not been collected yet
 * @param stacks none unless they were asked for
 */
public record JvmReport(
    long heapUsedBytes, long heapMaxBytes, List<LoopProgress.Report> loops, List<Stack> stacks) {
  /**
   * Where some threads are.
   *
   * @param ranks the ids of the ranks that they run for; none if they run for no rank
   * @param thread the first one's name
   * @param frames the innermost first
   */
  public record Stack(List<Integer> ranks, String thread, int threads, List<String> frames) {
    /** Returns an upper bound of its size in a message. */
    public long bytes() {
      return frames.stream().mapToLong(frame -> 8 + 3L * frame.length()).sum();
    }
  }
}
