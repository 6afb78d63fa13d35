package io.muster.runtime.run;

import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.RunId;
import io.muster.runtime.run.RunMessage.OfRun;
import io.muster.runtime.transport.OutboundMessage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The messages of calls on their way to one JVM, in order. Guarded by the lock.
 *
 * <p>The transport gets one message at a time, and the rest wait here. That has two uses. The task
 * of a stopped call can be taken out again, so nothing piles up for a JVM that has stopped reading.
 * And the small messages of one turn under the lock leave together, in one write to the link.
 *
 * <p>The outbox is bounded by the calls: it holds a few messages for each call under way, and one
 * {@code Stop} for each stopped call whose task was already in the link.
 */
final class CallOutbox {
  private static final int MAX_BATCH = 64;

  private final Engine engine;
  private final int jvm;
  private final Runnable flush = this::flush;
  private final Runnable onSent = this::onSent;

  /** The key is the run's id for a message that can be withdrawn, and otherwise means nothing. */
  private final Map<Object, OfRun> waiting = new LinkedHashMap<>();

  /**
   * The one transport message that is on its way into the link. {@link #contents} lists its parts.
   */
  private @Nullable OutboundMessage leaving;

  private List<OfRun> contents = List.of();
  private boolean flushPosted;
  private long nextKey;

  CallOutbox(Engine engine, int jvm) {
    this.engine = engine;
    this.jvm = jvm;
  }

  /** The message leaves after the next {@link #postFlush}. */
  void add(OfRun message) {
    waiting.put(canWithdraw(message) ? message.run() : (Object) nextKey++, message);
  }

  /** A call has at most one such message for each JVM. */
  private static boolean canWithdraw(OfRun message) {
    return message instanceof RunMessage.Ask
        || message instanceof RunMessage.Open
        || message instanceof RunMessage.Answer;
  }

  /** Drops a call's task or answer if it can. Tells whether the JVM is sure to see none of it. */
  boolean withdraw(RunId call) {
    if (waiting.remove(call) != null) {
      return true;
    }
    OfRun only = contents.size() == 1 ? contents.get(0) : null;
    if (leaving != null
        && only != null
        && only.run().equals(call)
        && canWithdraw(only)
        && isLarge(only)) {
      // A withdrawn message leaves a stub in the transport's queue. The stop goes behind it, so
      // that later messages wait until the stub has left.
      leaving.withdraw();
      transmit(List.of(new RunMessage.Stop(call)));
      return true;
    }
    return false;
  }

  /** Sends what waits, once the present step under the lock is over. */
  void postFlush() {
    if (!flushPosted && leaving == null && !waiting.isEmpty()) {
      flushPosted = true;
      engine.driver().post(flush);
    }
  }

  private void flush() {
    while (leaving == null && !waiting.isEmpty()) {
      transmit(takeBatch());
    }
    flushPosted = false;
  }

  /** A large message goes alone, so that it can be withdrawn. */
  private List<OfRun> takeBatch() {
    List<OfRun> batch = new ArrayList<>();
    for (Iterator<OfRun> next = waiting.values().iterator();
        next.hasNext() && batch.size() < MAX_BATCH; ) {
      OfRun message = next.next();
      boolean large = isLarge(message);
      if (!large || batch.isEmpty()) {
        batch.add(message);
        next.remove();
      }
      if (large) {
        break;
      }
    }
    return batch;
  }

  private static boolean isLarge(OfRun message) {
    if (message instanceof RunMessage.Ask ask) {
      return isLarge(ask.request().task());
    } else if (message instanceof RunMessage.Open open) {
      return isLarge(open.request().task());
    } else if (message instanceof RunMessage.Returned returned) {
      return isLarge(returned.result());
    } else if (message instanceof RunMessage.Answer answer) {
      for (Result result : answer.conclusion().results()) {
        if (isLarge(result)) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isLarge(Result result) {
    return result.footprint() > Pieces.SMALL_BYTES;
  }

  private void transmit(List<OfRun> batch) {
    RunMessage message = batch.size() == 1 ? batch.get(0) : new RunMessage.Batch(batch);
    OutboundMessage outbound = engine.controlCodec().toOutbound(message, onSent);
    leaving = outbound;
    contents = batch;
    engine.transport().send(jvm, outbound);
  }

  private void onSent() {
    leaving = null;
    contents = List.of();
    postFlush();
    engine.runs().checkDrained();
  }

  /** Tells whether a caller would miss an answer if this JVM left now. */
  boolean holdsAnswer() {
    return contents.stream().anyMatch(RunMessage.Answer.class::isInstance)
        || waiting.values().stream().anyMatch(RunMessage.Answer.class::isInstance);
  }

  /** Returns how many messages wait here, behind the one that the transport has. */
  int backlog() {
    return waiting.size();
  }
}
