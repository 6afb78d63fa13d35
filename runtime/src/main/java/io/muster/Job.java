package io.muster;

import java.util.List;

/** This JVM's part in a job that stays warm between runs. Thread-safe. */
public interface Job extends AutoCloseable {
  /**
   * Collective: runs a program on this JVM's ranks, in a fresh world of all live ranks. Every JVM
   * of the job calls it, in the same order. Returns once all ranks have returned and all their
   * tasks have finished.
   *
   * @throws JobFailedException if a rank threw, or died and no survivor handled its death; the job
   *     stays usable
   * @throws WaitInterruptedException if interrupted; the run goes on
   * @throws IllegalStateException if this JVM has left the job, or has too many runs and calls
   *     under way
   */
  void run(Program program);

  /**
   * Local: runs a copy of a task on every live rank, in a fresh world. Only this JVM calls it. What
   * the task captures is free on return.
   *
   * @return the results of the ranks that returned, in rank order
   * @throws IllegalArgumentException if the task captures an event, a barrier or anything that
   *     cannot travel
   * @throws JobFailedException if a rank threw, or died and no survivor handled its death; the job
   *     stays usable
   * @throws WaitInterruptedException if interrupted; the call goes on
   * @throws IllegalStateException if this JVM has left the job, or has too many runs and calls
   *     under way
   */
  <T> List<T> call(Task<T> task);

  /**
   * Local: describes what every rank of the job is doing, as {@code muster status} does. A JVM that
   * does not answer within two seconds is shown as such. An interrupt ends that wait early, keeps
   * the flag and throws nothing.
   */
  String status();

  /** Local: reads this JVM's counters, also after {@link #close}. Throws nothing. */
  Counters counters();

  /**
   * Local and idempotent: withdraws this JVM from the job, after its runs have ended or {@code
   * muster.stop-timeout} has passed. Called from one of the job's own programs or tasks, it does
   * not wait for that. Throws nothing.
   */
  @Override
  void close();
}
