package io.muster.runtime.transport;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link LocalCopy copies} under way in one JVM. Any waiting thread may {@link #take} a copy,
 * copy one piece of it, and {@linkplain #giveBack give it back}. The lists are guarded by this
 * object's monitor, which is never held during a copy or a callback.
 */
public final class LocalCopies {
  private final int jvm;
  private final List<LocalCopy> unfinished = new ArrayList<>();

  /** The unfinished copies that no thread has taken. */
  private final ArrayDeque<LocalCopy> waiting = new ArrayDeque<>();

  private volatile boolean anyWaiting;

  LocalCopies(int jvm) {
    this.jvm = jvm;
  }

  /** Returns the copy that will carry a message. Call it under the sender's lock. */
  LocalCopy prepare(OutboundMessage message) {
    if (message.copy == null) {
      message.copy = new LocalCopy(message, this);
    }
    message.sent = 0;
    message.started = true;
    message.copy.reset();
    return message.copy;
  }

  /**
   * Asks the receiver where the data belongs, and offers the copy to the waiting threads. Call it
   * under the receiver's lock.
   */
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

  /**
   * Returns a copy of which the calling thread is to copy one piece, or null. No other thread gets
   * that copy until it is given back.
   */
  public synchronized @Nullable LocalCopy take() {
    LocalCopy copy = waiting.poll();
    anyWaiting = !waiting.isEmpty();
    return copy;
  }

  /**
   * Ends a copy that is complete, or queues it for its next piece. Between ranks without stations,
   * the caller must hold the JVM's lock. Otherwise it needs no lock, and must see to it that the
   * returned station's mail is delivered.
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
