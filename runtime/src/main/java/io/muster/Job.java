package io.muster;

import java.util.List;

/** This JVM's part in a job that stays warm between runs. Thread-safe. */
public interface Job extends AutoCloseable {
  /**
   * Runs a program on this JVM's ranks, in a fresh world of all live ranks. Collective: every JVM
   * of the job calls it, in the same order. Returns once all ranks have returned and all their
   * tasks have finished.
   *
   * @throws JobFailedException if a rank threw, or died and no survivor handled its death; the job
   *     stays usable
   */
  void run(Program program);

  /**
   * Runs a task on every live rank, in a fresh world. Local: only this JVM calls it.
   *
   * @return the results of the ranks that returned, in rank order
   * @throws JobFailedException if a rank threw, or died and no survivor handled its death; the job
   *     stays usable
   */
  <T> List<T> call(Task<T> task);

  /**
   * Describes what every rank of the job is doing, as {@code muster status} does. Local. A JVM that
   * does not answer within two seconds is shown as such.
   */
  String status();

  /** Reads this JVM's counters. Local, and legal after {@link #close}. */
  Counters counters();

  /**
   * Withdraws this JVM from the job, after its runs have ended or {@code muster.stop-timeout} has
   * passed. Local and idempotent.
   */
  @Override
  void close();
}
