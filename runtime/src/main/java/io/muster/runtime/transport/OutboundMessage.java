package io.muster.runtime.transport;

import io.muster.runtime.data.Span;
import org.jspecify.annotations.Nullable;

/** A message on its way out, of any size. Its payload is read only as the link has room. */
public class OutboundMessage extends Header {
  private Span payload = Span.EMPTY;
  private int first;

  @Nullable OutboundMessage next;
  @Nullable LocalCopy copy;

  /** The sender's lock, unless that is the JVM's. It guards this object and its payload. */
  @Nullable Guard owner;

  /** Where it is going, while it waits in a station's outbox. */
  int jvm;

  int sent;
  boolean started;
  boolean withdrawn;

  /** Sets the payload to {@code count} elements from {@code first} on. */
  public final void carry(Span span, int first, int count) {
    this.payload = span;
    this.first = first;
    this.type = span.type();
    this.count = count;
  }

  public final Span payload() {
    return payload;
  }

  final int first() {
    return first;
  }

  /**
   * Stops reading the payload, and forgoes {@link #onSent}. The receiver sees an aborted message or
   * {@link Kind#NOTHING}, so that both ends count alike. This object cannot be used again.
   */
  public final void withdraw() {
    withdrawn = true;
    payload = Span.EMPTY;
    if (copy != null) {
      copy.withdraw();
    }
  }

  /** Returns how many elements the link has taken. */
  public final int sent() {
    return sent;
  }

  public final boolean hasStarted() {
    return started;
  }

  /** Called, perhaps within {@link Transport#send}, when the link has the whole payload. */
  protected void onSent() {}
}
