package io.muster.runtime.matching;

import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the buffers of messages that came before their receives, so that a planned exchange
 * allocates none when its neighbour is ahead. It holds what the open exchanges have asked for and
 * never more than one sender's budget; without exchanges, nothing.
 */
final class ArrivalBuffers {
  private final long maxBytes;
  private final List<Span> spare = new ArrayList<>(0);
  private long wantedBytes;
  private long keptBytes;

  ArrivalBuffers(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Counts in the messages of one run, or with a sign of -1 counts them out. */
  void expect(List<Span> messages, int sign) {
    for (Span message : messages) {
      if (message.bytes() <= EagerCredit.EAGER_LIMIT_BYTES) {
        // A neighbour may be in its next run while this rank has yet to begin the last.
        wantedBytes += sign * 2L * message.bytes();
      }
    }
    trim();
  }

  Span take(ElementType type, int count) {
    for (int i = spare.size() - 1; i >= 0; i--) {
      if (spare.get(i).type() == type && spare.get(i).length() == count) {
        keptBytes -= type.bytes(count);
        return spare.remove(i);
      }
    }
    return Span.allocate(type, count);
  }

  void give(Span buffer) {
    if (buffer.bytes() <= wantedBytes) {
      spare.add(buffer);
      keptBytes += buffer.bytes();
      trim();
    }
  }

  private void trim() {
    while (keptBytes > Math.min(wantedBytes, maxBytes)) {
      keptBytes -= spare.remove(0).bytes();
    }
  }
}
