/**
 * What Muster tells users about a running job: the reports behind {@code muster status}, the
 * counters, and the timeline of a trace. The package {@code run} gathers the reports and the
 * counters. Read {@link RankReport} first, and then {@link Tracer}.
 *
 * <p>The records are immutable. Any thread may write to the tracer.
 */
package io.muster.runtime.status;
