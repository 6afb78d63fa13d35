package io.muster.runtime.collective;

import io.muster.runtime.data.Span;
import io.muster.runtime.matching.Receive;
import io.muster.runtime.matching.Send;
import org.jspecify.annotations.Nullable;

/** One instruction of a {@link Schedule}. Reused, together with its send and its receive. */
final class Step {
  enum Action {
    /** Starts to send from {@link #in}. */
    SEND,
    /** Starts to receive into {@link #out}. */
    RECEIVE,
    /** Waits for every send and receive started so far. */
    AWAIT,
    /** Copies {@link #in} to {@link #out}. */
    COPY,
    /** Combines {@link #in} and {@link #right} into {@link #out}. */
    COMBINE
  }

  Action action = Action.AWAIT;
  int peer;
  int count;
  Span in = Span.EMPTY;
  int inIndex;
  Span right = Span.EMPTY;
  int rightIndex;
  Span out = Span.EMPTY;
  int outIndex;
  @Nullable Send send;
  @Nullable Receive receive;

  /** Tells whether this is a send or a receive, started and not settled. */
  boolean isUnderWay() {
    return action == Action.SEND
        ? send != null && !send.isSettled()
        : action == Action.RECEIVE && receive != null && !receive.isSettled();
  }

  void release() {
    in = Span.EMPTY;
    right = Span.EMPTY;
    out = Span.EMPTY;
  }
}
