package io.muster;

import java.util.function.Supplier;

/** One of the job's ranks, as its program or a task on it sees it. Every call is local. */
public interface Rank {
  /**
   * Returns the communicator of this run; after a {@link Communicator#repair} of it, the repaired
   * one. Inside a task, returns the communicator that the task was submitted on.
   */
  Communicator world();

  /** Returns a number that is stable for the job's life. A replacement inherits it. */
  int id();

  /**
   * Returns this rank's value for a key, creating it once on first use. The value stays on this
   * rank across runs, calls and tasks, which may use it at the same time.
   *
   * @throws NullPointerException if {@code create} returns null
   */
  <T> T local(Class<T> key, Supplier<T> create);

  /**
   * Tells whether {@link Communicator#spawn} or {@link Communicator#repair} started this rank in
   * the current run.
   */
  boolean isSpawned();

  /**
   * For tests: this rank dies as if killed. Never returns. A JVM that the launcher started for this
   * rank alone halts; in any other, an {@link Error} unwinds the rank's threads.
   */
  void crash();
}
