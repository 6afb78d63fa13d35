package io.muster.actors.profile;

import java.util.List;

/**
 * What one rank has done so far. Times are in nanoseconds, summed over the rank's threads.
 *
 * @param originNanos when the first bin begins, on the JVM's {@link System#nanoTime} clock
 * @param running for each bin, the time in the rank's programs and tasks
 * @param inCalls the part of that in calls into Muster
 * @param waiting the part of that in waits
 * @param lines where the rank was found computing; each count is a number of samples
 * @param receivers the ids of the ranks that it has sent to
 */
public record RankProfile(
    int rank,
    long originNanos,
    long binNanos,
    long[] running,
    long[] inCalls,
    long[] waiting,
    List<Site> sites,
    List<Tally> spans,
    List<Tally> lines,
    long[] receivers,
    long[] bytesSent) {

  /**
   * The calls that one line makes.
   *
   * @param estimated whether the figures come from a sample of the calls
   */
  public record Site(
      String call,
      String line,
      long count,
      long nanos,
      long waitingNanos,
      long bytes,
      boolean estimated) {}

  /** How often something happened, and for how long in all. */
  public record Tally(String name, long count, long nanos) {}
}
