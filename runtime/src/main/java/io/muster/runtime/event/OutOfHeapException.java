package io.muster.runtime.event;

import io.muster.MusterException;
import org.jspecify.annotations.Nullable;

/** A user's value did not fit a heap. Only the operation that carried it has failed. */
public final class OutOfHeapException extends MusterException {
  private static final long serialVersionUID = 1L;

  private final String holder;
  private final long bytes;

  /** {@code holder} names whoever has run out of heap, as in "rank 3". */
  public OutOfHeapException(String holder, long bytes, @Nullable Throwable cause) {
    super(
        holder
            + " has no heap for a value of "
            + bytes
            + " bytes; send it in parts, or raise -Xmx (-J-Xmx with muster run)",
        cause);
    this.holder = holder;
    this.bytes = bytes;
  }

  /** Returns the encoded size, or as much as was written before a serializer ran out of heap. */
  public long bytes() {
    return bytes;
  }

  OutOfHeapException copy() {
    return new OutOfHeapException(holder, bytes, getCause());
  }
}
