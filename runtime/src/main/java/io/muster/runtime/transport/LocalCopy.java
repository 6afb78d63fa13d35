package io.muster.runtime.transport;

import io.muster.runtime.data.Span;
import org.jspecify.annotations.Nullable;

/**
 * A large message between two ranks of one JVM, on its way from the sender's memory straight to the
 * receiver's. The copying is guarded by this object's monitor, not by the runtime's lock, so ranks
 * copy side by side.
 */
public final class LocalCopy {
  /** Takes about 0.1 ms, after which the thread looks at its own wait again. */
  static final int PIECE_BYTES = 1 << 20;

  final OutboundMessage message;
  Sink sink = Sink.DISCARD;

  private Span from = Span.EMPTY;
  private @Nullable Span to;
  private int fromIndex;
  private int toIndex;
  private int count;
  private int copied;

  LocalCopy(OutboundMessage message) {
    this.message = message;
  }

  /** Says where the payload belongs. Without this call it is dropped. */
  public synchronized void into(Span target, int first) {
    from = message.payload();
    fromIndex = message.first();
    to = target;
    toIndex = first;
    count = message.count;
    copied = 0;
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

  /** Returns how many elements are copied or dropped. */
  synchronized int done() {
    return to == null ? message.count : copied;
  }
}
