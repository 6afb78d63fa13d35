package io.muster.runtime.matching;

import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Span;
import java.util.ArrayList;
import java.util.List;

/**
 * A pool of buffers for messages that come before their receives. With it, a planned exchange
 * allocates nothing when a neighbour runs ahead. The pool holds only as many bytes as the open
 * exchanges have asked for, and never more than one sender's {@link EagerCredit}.
 */
final class ArrivalBuffers {
  private final long maxBytes;
  private final List<Span> spare = new ArrayList<>(0);
  private long wantedBytes;
  private long keptBytes;

  ArrivalBuffers(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /**
   * Makes room in the pool for the messages that an exchange receives in one run. A sign of -1
   * takes that room away again.
   */
  void expect(List<Span> messages, int sign) {
    for (Span message : messages) {
      if (message.bytes() <= EagerCredit.EAGER_LIMIT_BYTES) {
        // Twice, since a neighbour may be in its next run before this rank has begun the last one.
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
