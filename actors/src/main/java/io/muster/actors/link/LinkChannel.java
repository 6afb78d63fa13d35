package io.muster.actors.link;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * The bytes of one direct connection. It blocks while the two ends exchange their headers, and
 * never after. One thread uses it at a time.
 */
class LinkChannel implements Closeable {
  final SocketChannel socket;

  LinkChannel(SocketChannel socket) {
    this.socket = socket;
  }

  /** Returns the bytes read, or -1 at the end. Only the socket's stream can time out. */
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

  /** Returns the bytes written. Those that it leaves must lead the next call's. */
  int write(ByteBuffer from) throws IOException {
    return socket.write(from);
  }

  /** Reads what the peer has sent in one write, while this still blocks. */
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
