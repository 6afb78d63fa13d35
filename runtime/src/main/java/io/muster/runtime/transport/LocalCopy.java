package io.muster.runtime.transport;

import io.muster.runtime.data.Span;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A large message between two ranks of one JVM, on its way from the sender's memory straight to the
 * receiver's. The copying is guarded by this object's monitor and by no other lock, so any thread
 * can do it, and several copies can run side by side.
 *
 * <p>If the ranks have {@link Station stations}, the parts that need a rank's lock are
 * <em>errands</em> in that rank's queue. The first errand asks the receiver where the data belongs.
 * Once the data is copied, a second errand completes the receive. A third completes the send, after
 * which the sender may use this object for another message.
 */
public final class LocalCopy {
  /** A piece takes about 0.1 ms to copy. After each piece, the thread checks its own wait again. */
  static final int PIECE_BYTES = 1 << 20;

  final OutboundMessage message;
  Sink sink = Sink.DISCARD;

  private final LocalCopies copies;
  private final Runnable arrive = this::arrive;
  private final Runnable endAtReceiver = this::endAtReceiver;
  private final Runnable endAtSender = this::endAtSender;
  private @Nullable Station sender;
  private @Nullable Station receiver;

  // Guarded by this.
  private Span from = Span.EMPTY;
  private @Nullable Span to;
  private int fromIndex;
  private int toIndex;
  private int count;
  private int copied;
  private boolean withdrawn;

  LocalCopy(OutboundMessage message, LocalCopies copies) {
    this.message = message;
    this.copies = copies;
  }

  /** Prepares to copy the message's current payload from its start. */
  synchronized void reset() {
    from = message.payload();
    fromIndex = message.first();
    count = message.count;
    to = null;
    copied = 0;
  }

  /** Notes the two stations, and returns the errand that starts the copy at the receiver. */
  Runnable between(Station sender, Station receiver) {
    this.sender = sender;
    this.receiver = receiver;
    return arrive;
  }

  private void arrive() {
    Objects.requireNonNull(receiver).onCopy(this);
  }

  /** Says where the payload belongs. If the receiver does not call this, the payload is dropped. */
  public synchronized void into(Span target, int first) {
    to = withdrawn ? null : target;
    toIndex = first;
  }

  /** Copies the next piece. This needs no lock. Call {@link LocalCopies#giveBack} afterwards. */
  public synchronized void copyPiece() {
    if (to != null) {
      int piece = Math.min(count - copied, from.type().elements(PIECE_BYTES));
      Span.copy(from, fromIndex + copied, to, toIndex + copied, piece);
      copied += piece;
    }
  }

  /**
   * Drops the rest of the payload. This waits for a piece that is being copied, so neither rank's
   * memory is touched afterwards.
   */
  public synchronized void stop() {
    from = Span.EMPTY;
    to = null;
  }

  /** Stops the copy for the sender, so that the receiver sees an aborted message. */
  synchronized void withdraw() {
    withdrawn = true;
    stop();
  }

  /** Notes the progress in the message, and tells whether all is copied or dropped. */
  synchronized boolean isOver() {
    message.sent = to == null ? count : copied;
    return message.sent == count;
  }

  private synchronized boolean isWithdrawn() {
    return withdrawn;
  }

  /**
   * Ends the copy at the receiver and then at the sender. If that takes an errand, returns the
   * station that has got the errand.
   */
  @Nullable Station end() {
    Station first = receiver;
    if (first == null) {
      endAtReceiver();
    } else {
      first.post(endAtReceiver);
    }
    return first;
  }

  private void endAtReceiver() {
    Sink ended = sink;
    sink = Sink.DISCARD;
    if (isWithdrawn()) {
      ended.abort();
    } else {
      ended.complete();
    }
    if (receiver == null || sender == null) {
      endAtSender();
    } else {
      receiver.postTo(sender, endAtSender);
    }
  }

  private void endAtSender() {
    stop();
    copies.forget(this);
    // A rank that sends to itself may have withdrawn the message just now.
    if (!message.withdrawn) {
      message.onSent();
    }
  }
}
