package io.muster.runtime.transport;

import io.muster.runtime.data.Span;
import org.jspecify.annotations.Nullable;

/** A message on its way out, of any size. Its payload is read only as the link has room. */
public class OutboundMessage extends Header {
  private Span payload = Span.EMPTY;
  private int first;

  @Nullable OutboundMessage next;
  @Nullable LocalCopy copy;

  /**
   * The lock of the sending rank, which guards this message and its payload. Null if the JVM's lock
   * does that.
   */
  @Nullable Guard owner;

  /** The JVM that this message is for, while the message waits in a station's outbox. */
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
   * Gives the message up. The transport stops reading the payload, and will not call {@link
   * #onSent}. The receiver still gets an aborted message or {@link Kind#NOTHING}, so that the
   * counts of both ends agree. This object cannot be used again.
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
