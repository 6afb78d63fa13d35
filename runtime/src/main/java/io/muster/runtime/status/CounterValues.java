package io.muster.runtime.status;

import io.muster.Counters;

/** The values of {@link Counters}. */
public record CounterValues(
    long messagesSent,
    long messagesReceived,
    long bytesSent,
    long bytesReceived,
    long queuedSends,
    long pendingReceives,
    long unreceivedMessages,
    long pendingTasks,
    long deaths,
    long recoveries,
    long calls,
    long failedCalls,
    long callNanos,
    long activeCalls)
    implements Counters {}
