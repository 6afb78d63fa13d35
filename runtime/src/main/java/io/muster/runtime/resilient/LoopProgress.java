package io.muster.runtime.resilient;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * How far one rank's loop has come, for {@code muster status}. The loop's thread writes it, and any
 * thread may read it. A step costs one store, and reads no clock.
 */
public final class LoopProgress implements AutoCloseable {
  /** In place of a step: there is no such checkpoint. */
  public static final long NONE = -1;

  /** One for each loop that a rank of this JVM is in. */
  private static final Set<LoopProgress> RUNNING = ConcurrentHashMap.newKeySet();

  private final int rank;
  private final int loop;
  private final String name;
  private final long maxSteps;
  private final LongSupplier stepOnDisk;
  private final AtomicLong step = new AtomicLong();
  private final Moment started;
  private volatile Moment saved;

  private record Moment(long step, long nanos) {}

  /**
   * A loop at one moment.
   *
   * @param loop its number among the rank's loops, from 0
   * @param name empty unless the program has given one
   * @param step how many steps are complete
   * @param timedSteps how many of those it has made since it last started or was rolled back
   * @param timedMillis how long ago that was
   * @param savedStep the step of the last checkpoint that it has taken, or has started from
   * @param stepOnDisk that of the last one which is complete on disk, or {@link #NONE}
   */
  public record Report(
      int rank,
      int loop,
      String name,
      long step,
      long maxSteps,
      long timedSteps,
      long timedMillis,
      long savedStep,
      long savedMillisAgo,
      long stepOnDisk) {
    public double stepsPerSecond() {
      return timedSteps * 1e3 / Math.max(1, timedMillis);
    }
  }

  private LoopProgress(
      int rank, int loop, String name, long maxSteps, LongSupplier stepOnDisk, Moment started) {
    this.rank = rank;
    this.loop = loop;
    this.name = name;
    this.maxSteps = maxSteps;
    this.stepOnDisk = stepOnDisk;
    this.started = started;
    saved = started;
    step.set(started.step());
  }

  /** Lists a loop that is about to make steps from a checkpoint, until the result is closed. */
  static LoopProgress open(
      int rank,
      int loop,
      String name,
      long maxSteps,
      LongSupplier stepOnDisk,
      long step,
      long nowNanos) {
    LoopProgress progress =
        new LoopProgress(rank, loop, name, maxSteps, stepOnDisk, new Moment(step, nowNanos));
    RUNNING.add(progress);
    return progress;
  }

  void onStep(long complete) {
    step.setOpaque(complete);
  }

  void onSaved(long nowNanos) {
    saved = new Moment(step.get(), nowNanos);
  }

  /** Returns the loops that this JVM's ranks are in. */
  public static List<Report> running(long nowNanos) {
    return RUNNING.stream().map(progress -> progress.report(nowNanos)).toList();
  }

  private Report report(long nowNanos) {
    // In this order, no checkpoint is reported that lies ahead of the step.
    long onDisk = stepOnDisk.getAsLong();
    Moment last = saved;
    long complete = step.get();
    return new Report(
        rank,
        loop,
        name,
        complete,
        maxSteps,
        complete - started.step(),
        millisBetween(started.nanos(), nowNanos),
        last.step(),
        millisBetween(last.nanos(), nowNanos),
        onDisk);
  }

  private static long millisBetween(long fromNanos, long toNanos) {
    return Math.max(0, toNanos - fromNanos) / 1_000_000;
  }

  @Override
  public void close() {
    RUNNING.remove(this);
  }
}
