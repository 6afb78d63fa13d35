package io.muster.actors.link;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * The bytes of one direct connection. The channel blocks while the two ends exchange their headers,
 * and never afterwards. One thread uses it at a time.
 */
class LinkChannel implements Closeable {
  final SocketChannel socket;

  LinkChannel(SocketChannel socket) {
    this.socket = socket;
  }

  /**
   * Returns the number of bytes read, or -1 at the end. A blocking read goes through the socket's
   * stream, because only that can time out.
   */
  int read(ByteBuffer into) throws IOException {
    if (!socket.isBlocking()) {
      return socket.read(into);
    }
    int count =
        socket
            .socket()
            .getInputStream()
            .read(into.array(), into.arrayOffset() + into.position(), into.remaining());
    into.position(into.position() + Math.max(0, count));
    return count;
  }

  /**
   * Returns the number of bytes written. The next call must begin with the bytes that were left.
   */
  int write(ByteBuffer from) throws IOException {
    return socket.write(from);
  }

  /** Reads what the peer has sent in one write. Use it only while the channel still blocks. */
  ByteBuffer readExactly(int bytes) throws IOException {
    ByteBuffer into = ByteBuffer.allocate(bytes);
    while (into.hasRemaining()) {
      if (read(into) < 0) {
        throw new EOFException("the peer closed the connection");
      }
    }
    return into.flip();
  }

  @Override
  public final void close() throws IOException {
    socket.close();
  }
}
