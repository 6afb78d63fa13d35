package io.muster.runtime.transport;

import io.muster.runtime.data.Span;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A large message between two ranks of one JVM, on its way from the sender's memory straight to the
 * receiver's. The copying is guarded by this object's monitor and by no other lock, so any thread
 * can do it, and ranks copy side by side.
 *
 * <p>If the ranks have {@link Station stations}, the copy goes from one to the other as an errand:
 * to the receiver, who says where the data belongs; once it is copied, to the receiver again; and
 * then to the sender, who may use it for another message.
 */
public final class LocalCopy {
  /** Takes about 0.1 ms, after which the thread looks at its own wait again. */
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

  /** Takes the message's present payload. */
  synchronized void reset() {
    from = message.payload();
    fromIndex = message.first();
    count = message.count;
    to = null;
    copied = 0;
  }

  /** Returns the errand that starts it at the receiver. */
  Runnable between(Station sender, Station receiver) {
    this.sender = sender;
    this.receiver = receiver;
    return arrive;
  }

  private void arrive() {
    Objects.requireNonNull(receiver).onCopy(this);
  }

  /** Says where the payload belongs. Without this call it is dropped. */
  public synchronized void into(Span target, int first) {
    to = withdrawn ? null : target;
    toIndex = first;
  }

  /** Needs no lock. Follow it with {@link LocalCopies#giveBack}. */
  public synchronized void copyPiece() {
    if (to != null) {
      int piece = Math.min(count - copied, from.type().elements(PIECE_BYTES));
      Span.copy(from, fromIndex + copied, to, toIndex + copied, piece);
      copied += piece;
    }
  }

  /** Drops the rest. It waits for a piece under way, so neither memory is touched afterwards. */
  public synchronized void stop() {
    from = Span.EMPTY;
    to = null;
  }

  /** Does the same for the sender. */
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

  /** Ends it at both ends. Returns the station whose errand that has become, if it has one. */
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
