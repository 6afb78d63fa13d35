package io.muster.runtime.transport;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The {@link LocalCopy copies} under way in one JVM. Guarded by the runtime's lock. */
public final class LocalCopies {
  private final List<LocalCopy> unfinished = new ArrayList<>();

  /** Those that no thread has taken. */
  private final ArrayDeque<LocalCopy> waiting = new ArrayDeque<>();

  void start(OutboundMessage message, Sink sink) {
    if (message.copy == null) {
      message.copy = new LocalCopy(message);
    }
    message.sent = 0;
    message.started = true;
    message.copy.sink = sink;
    sink.expect(message.copy);
    unfinished.add(message.copy);
    waiting.add(message.copy);
  }

  public boolean anyWaiting() {
    return !waiting.isEmpty();
  }

  /** Returns a copy for the calling thread alone, to copy one piece of. */
  public @Nullable LocalCopy take() {
    return waiting.poll();
  }

  /** Ends the message at both ends, or lets the copy wait for its next turn. */
  public void giveBack(LocalCopy copy) {
    OutboundMessage message = copy.message;
    message.sent = copy.done();
    if (message.sent < message.count) {
      waiting.add(copy);
      return;
    }
    Sink sink = copy.sink;
    copy.sink = Sink.DISCARD;
    unfinished.remove(copy);
    if (message.withdrawn) {
      sink.abort();
    } else {
      sink.complete();
    }
    // A rank that sends to itself may have withdrawn the message just now.
    if (!message.withdrawn) {
      message.onSent();
    }
  }

  /** For a driver with one thread: copies one piece, and tells whether there was any. */
  public boolean copyPiece() {
    LocalCopy copy = take();
    if (copy != null) {
      copy.copyPiece();
      giveBack(copy);
    }
    return copy != null;
  }

  void forEachUnfinished(Consumer<Header> visitor) {
    unfinished.forEach(copy -> visitor.accept(copy.message));
  }
}
