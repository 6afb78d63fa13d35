package io.muster.runtime.transport;

import io.muster.runtime.data.ElementType;
import java.nio.ByteBuffer;

/**
 * The fields that lead every message. Mutable and reused, so that the data path allocates nothing.
 * The transport reads {@link #kind}, {@link #type} and {@link #count}; the rest mean what the
 * protocol that owns the kind says.
 */
public class Header {
  /**
   * The encoded size. With a link's own 8 bytes and 16 bytes of payload, it fills one cache line.
   */
  static final int BYTES = 40;

  public Kind kind = Kind.NOTHING;
  public ElementType type = ElementType.BYTE;

  /** How many elements of payload follow the header. */
  public int count;

  /** The receiving end of a communicator, or 0 for the JVM itself. */
  public long endpoint;

  /** The sender's rank in that communicator. */
  public int source;

  public byte code;
  public int tag;
  public int token;

  /**
   * A number whose meaning goes with the kind: the length of the message behind an envelope, the
   * bytes of a credit, the length of a control message's record, or an offset into a window.
   */
  public int argument;

  public long stamp;

  /**
   * Writes the header. Its first byte is {@code frameByte}, which says what kind of frame this is.
   */
  final void write(ByteBuffer out, int at, int frameByte) {
    int lead = frameByte | kind.ordinal() << 8 | type.ordinal() << 16 | code << 24;
    out.putLong(at, pair(lead, source));
    out.putLong(at + 8, endpoint);
    out.putLong(at + 16, pair(tag, token));
    out.putLong(at + 24, pair(count, argument));
    out.putLong(at + 32, stamp);
  }

  final void read(ByteBuffer in, int at) {
    long word = in.getLong(at);
    kind = Kind.ofCode((int) word >> 8 & 0xff);
    type = ElementType.ofCode((int) word >> 16 & 0xff);
    code = (byte) (word >> 24);
    source = (int) (word >> 32);
    endpoint = in.getLong(at + 8);
    word = in.getLong(at + 16);
    tag = (int) word;
    token = (int) (word >> 32);
    word = in.getLong(at + 24);
    count = (int) word;
    argument = (int) (word >> 32);
    stamp = in.getLong(at + 32);
  }

  private static long pair(int low, int high) {
    return (low & 0xffffffffL) | (long) high << 32;
  }
}
