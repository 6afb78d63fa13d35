package io.muster.bootstrap.control;

import io.muster.runtime.control.RecordCodec;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** Control messages as bytes: a length, then one of the records of a sealed interface. */
final class Frames {
  static final int MAX_BYTES = 16 << 20;

  private static final RecordCodec RECORDS = new RecordCodec(false);

  private Frames() {}

  /**
   * Encodes a record. The first interface that it implements must be the one that the reader passes
   * to {@link #decode}.
   */
  static byte[] encode(Object message) throws IOException {
    byte[] frame = RECORDS.encode(0, message.getClass().getInterfaces()[0], message);
    ByteBuffer.wrap(frame).putInt(checkLength(frame.length - Integer.BYTES));
    return frame;
  }

  static <T> T decode(InputStream in, Class<T> family) throws IOException {
    ByteBuffer frame = readFully(in, checkLength(readFully(in, Integer.BYTES).getInt()));
    try {
      return RECORDS.decode(frame, family);
    } catch (IllegalArgumentException e) {
      throw (IOException) new ProtocolException("a malformed control message").initCause(e);
    }
  }

  private static ByteBuffer readFully(InputStream in, int length) throws IOException {
    // readNBytes allocates as the bytes arrive, so a false length cannot fill the heap.
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException("the connection closed");
    }
    return ByteBuffer.wrap(bytes);
  }

  private static int checkLength(int length) throws ProtocolException {
    if (length < 0 || length > MAX_BYTES) {
      throw new ProtocolException(
          "a length of " + length + " where at most " + MAX_BYTES + " fits");
    }
    return length;
  }
}
