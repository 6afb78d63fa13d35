package io.muster.runtime.transport;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link LocalCopy copies} under way in one JVM, for any waiting thread to take a piece of. Its
 * lists are guarded by its monitor, which is never held during a copy or a callback.
 */
public final class LocalCopies {
  private final int jvm;
  private final List<LocalCopy> unfinished = new ArrayList<>();

  /** Those that no thread has taken. */
  private final ArrayDeque<LocalCopy> waiting = new ArrayDeque<>();

  private volatile boolean anyWaiting;

  LocalCopies(int jvm) {
    this.jvm = jvm;
  }

  /** Call it under the sender's lock. */
  LocalCopy prepare(OutboundMessage message) {
    if (message.copy == null) {
      message.copy = new LocalCopy(message, this);
    }
    message.sent = 0;
    message.started = true;
    message.copy.reset();
    return message.copy;
  }

  /** Call it under the receiver's lock. */
  void start(LocalCopy copy, Inbox receiver) {
    copy.sink = receiver.open(jvm, copy.message, false);
    copy.sink.expect(copy);
    synchronized (this) {
      unfinished.add(copy);
      offer(copy);
    }
  }

  private synchronized void offer(LocalCopy copy) {
    waiting.add(copy);
    anyWaiting = true;
  }

  synchronized void forget(LocalCopy copy) {
    unfinished.remove(copy);
  }

  public boolean anyWaiting() {
    return anyWaiting;
  }

  /** Returns a copy for the calling thread alone, to copy one piece of. */
  public synchronized @Nullable LocalCopy take() {
    LocalCopy copy = waiting.poll();
    anyWaiting = !waiting.isEmpty();
    return copy;
  }

  /**
   * Ends the message, or lets the copy wait for its next turn. Between ranks without stations it
   * needs the JVM's lock. Otherwise it needs none, and returns the station that has mail now.
   */
  public @Nullable Station giveBack(LocalCopy copy) {
    if (copy.isOver()) {
      return copy.end();
    }
    offer(copy);
    return null;
  }

  /** For a driver with one thread: copies one piece, and tells whether there was any. */
  public boolean copyPiece() {
    LocalCopy copy = take();
    if (copy != null) {
      copy.copyPiece();
      Station unused = giveBack(copy);
    }
    return copy != null;
  }

  synchronized void forEachUnfinished(Consumer<Header> visitor) {
    unfinished.forEach(copy -> visitor.accept(copy.message));
  }
}
