package io.muster;

import java.util.function.Supplier;

/**
 * One of the job's ranks, as its program or a task on it sees it. Thread-safe. Its methods keep
 * working when other ranks die.
 */
public interface Rank {
  /**
   * Local: returns the communicator of this run; after a {@link Communicator#repair} of it, the
   * repaired one. Inside a task, returns the communicator that the task was submitted on.
   */
  Communicator world();

  /** Local: returns a number that is stable for the job's life. A replacement inherits it. */
  int id();

  /**
   * Local: returns this rank's value for a key, creating it once on first use. The value stays on
   * this rank across runs, calls and tasks, which may use it at the same time.
   *
   * <p>The first thread to ask runs {@code create}, and the others wait for it. If that thread's
   * call is stopped meanwhile, the thread is interrupted only after the value is made, so that a
   * later call finds the value.
   *
   * @throws WaitInterruptedException if interrupted while another thread makes the value
   * @throws NullPointerException if {@code create} returns null
   * @throws RuntimeException what {@code create} throws; the next call tries again
   */
  <T> T local(Class<T> key, Supplier<T> create);

  /**
   * Local: returns what {@code Muster.Builder.provide} gave this JVM for a key, or else what {@link
   * #local(Class, Supplier)} has created on this rank.
   *
   * @throws IllegalStateException if there is neither
   */
  default <T> T local(Class<T> key) {
    return local(
        key,
        () -> {
          throw new IllegalStateException(
              "rank %s has no %s; give it to Muster.Builder.provide in every JVM, or pass local a supplier"
                  .formatted(id(), key.getName()));
        });
  }

  /**
   * Local: tells whether {@link Communicator#spawn} or {@link Communicator#repair} started this
   * rank in the current run.
   */
  boolean isSpawned();

  /**
   * Local: names the stretch of this thread's time from now until the span is closed, in the job's
   * profile and its trace. Spans may nest. In a job with neither, a span does nothing.
   *
   * @throws IllegalArgumentException if {@code name} is null
   */
  Span span(String name);

  /**
   * Local, for tests: this rank dies as if killed. Never returns. A JVM that the launcher started
   * for this rank alone halts; in any other, an {@link Error} unwinds the rank's threads.
   */
  void crash();

  /** A stretch of time that {@link Rank#span} has named. */
  interface Span extends AutoCloseable {
    /** Local and idempotent: ends the stretch. Call it on the thread that began it. */
    @Override
    void close();
  }
}
