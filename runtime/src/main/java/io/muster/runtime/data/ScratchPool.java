package io.muster.runtime.data;

/**
 * Lends temporary arrays to one rank's collectives. It keeps at most {@value #MAX_SPANS} of them,
 * and a bounded number of bytes, whatever shapes are asked for. Guarded by the rank's lock.
 */
public final class ScratchPool {
  private static final int MAX_SPANS = 32;
  private static final long RANK_BYTES = 16 << 20;
  private static final long JVM_BYTES = 32 << 20;

  private final Span[] spans = new Span[MAX_SPANS];
  private final long maxBytes;
  private int count;
  private long bytes;

  public ScratchPool() {
    this(1);
  }

  /** Makes a pool for one of so many ranks, which share the JVM's allowance equally. */
  public ScratchPool(int ranks) {
    maxBytes = Math.min(RANK_BYTES, JVM_BYTES / ranks);
  }

  /** Returns a plain span of at least {@code length} elements, with any content. */
  public Span take(ElementType type, int length) {
    for (int i = count - 1; i >= 0; i--) {
      Span span = spans[i];
      if (span.type() == type && span.length() >= length) {
        remove(i);
        return span;
      }
    }
    return Span.allocate(type, length);
  }

  public void give(Span span) {
    if (span.bytes() > maxBytes / 2) {
      return;
    }
    while (count == MAX_SPANS || bytes + span.bytes() > maxBytes) {
      remove(0);
    }
    spans[count++] = span;
    bytes += span.bytes();
  }

  private void remove(int index) {
    bytes -= spans[index].bytes();
    count--;
    for (int i = index; i < count; i++) {
      spans[i] = spans[i + 1];
    }
    spans[count] = Span.EMPTY;
  }
}
