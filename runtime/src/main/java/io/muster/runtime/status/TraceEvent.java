package io.muster.runtime.status;

/**
 * One point or stretch of a rank's timeline.
 *
 * @param rank the rank's id
 * @param thread the thread's id
 * @param startNanos on this JVM's {@link System#nanoTime} clock
 * @param flow for {@code SENT} and {@code RECEIVED}, a number that both ends of one message share
 */
public record TraceEvent(
    Kind kind, int rank, long thread, String name, long startNanos, long durationNanos, long flow) {
  /** What happened. */
  public enum Kind {
    /** A call or a task, recorded when it ends. */
    SPAN,
    /** The tail of a message's arrow. */
    SENT,
    /** The head of a message's arrow. */
    RECEIVED,
    /** A remark such as a death, or a count of events dropped for lack of room. */
    MARK
  }
}
