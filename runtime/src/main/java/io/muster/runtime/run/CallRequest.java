package io.muster.runtime.run;

import io.muster.runtime.event.Result;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the caller of a call gives every JVM that takes part.
 *
 * @param task the encoded task
 * @param logContext the entries of the calling thread's SLF4J MDC
 * @param limitNanos how long the call may go on if its caller dies, counted from its arrival
 */
public record CallRequest(Result task, List<LogEntry> logContext, long limitNanos) {
  public record LogEntry(String key, @Nullable String value) {}
}
