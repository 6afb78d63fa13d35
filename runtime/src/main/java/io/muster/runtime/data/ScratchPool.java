package io.muster.runtime.data;

/**
 * Lends temporary arrays to collectives. It keeps at most {@value #MAX_SPANS} of them and {@value
 * #MAX_BYTES} bytes, whatever shapes are asked for. Guarded by the runtime's lock.
 */
public final class ScratchPool {
  private static final int MAX_SPANS = 32;
  private static final long MAX_BYTES = 16 << 20;

  private final Span[] spans = new Span[MAX_SPANS];
  private int count;
  private long bytes;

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
    if (span.bytes() > MAX_BYTES / 2) {
      return;
    }
    while (count == MAX_SPANS || bytes + span.bytes() > MAX_BYTES) {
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
