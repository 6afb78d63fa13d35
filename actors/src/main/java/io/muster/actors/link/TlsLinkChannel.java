package io.muster.actors.link;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;

/**
 * A direct connection under the JDK's TLS.
 *
 * <p>Bytes count as written only once the socket has taken their whole record. Until then the link
 * keeps offering them, so whatever pushes a plain link on pushes this one too; and the peer cannot
 * acknowledge bytes that the link takes for unwritten.
 */
final class TlsLinkChannel extends LinkChannel {
  private static final int RECORDS_READ_AT_ONCE = 4;

  private final SSLEngine engine;
  private final ByteBuffer nothing = ByteBuffer.allocate(0);

  /** Both hold their unused bytes between position and limit. */
  private final ByteBuffer arrived;

  private final ByteBuffer leaving;

  /** The link's bytes in the record that is leaving, and how much must leave before they count. */
  private int heldBytes;

  private int heldUntilBytes;

  /** Runs the TLS handshake. */
  TlsLinkChannel(SocketChannel socket, SSLEngine engine) throws IOException {
    super(socket);
    this.engine = engine;
    int recordBytes = engine.getSession().getPacketBufferSize();
    arrived = ByteBuffer.allocate(RECORDS_READ_AT_ONCE * recordBytes).flip();
    leaving = ByteBuffer.allocate(3 * recordBytes).flip();
    shakeHands(ByteBuffer.allocate(recordBytes));
  }

  private void shakeHands(ByteBuffer unused) throws IOException {
    engine.beginHandshake();
    while (true) {
      switch (engine.getHandshakeStatus()) {
        case NEED_TASK -> engine.getDelegatedTask().run();
        case NEED_WRAP -> {
          wrap(nothing);
          flush();
        }
        case NEED_UNWRAP, NEED_UNWRAP_AGAIN -> {
          if (unwrap(unused).bytesConsumed() == 0 && receive() < 0) {
            throw new EOFException("the connection closed during the TLS handshake");
          }
        }
        case FINISHED, NOT_HANDSHAKING -> {
          return;
        }
      }
    }
  }

  /** The engine wants room for a whole record, and the link's first may follow at once. */
  @Override
  ByteBuffer readExactly(int bytes) throws IOException {
    ByteBuffer into = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
    while (into.position() < bytes) {
      if (!decryptRecord(into) && receive() < 0) {
        throw new EOFException("the peer closed the connection");
      }
    }
    return into.flip();
  }

  @Override
  int read(ByteBuffer into) throws IOException {
    int before = into.position();
    decrypt(into);
    if (into.position() == before) {
      if (receive() < 0) {
        return -1;
      }
      decrypt(into);
    }
    return into.position() - before;
  }

  private void decrypt(ByteBuffer into) throws IOException {
    for (boolean more = true; more; ) {
      more = decryptRecord(into);
    }
  }

  /** Tells whether the engine made progress. */
  private boolean decryptRecord(ByteBuffer into) throws IOException {
    if (!arrived.hasRemaining()) {
      return false;
    }
    SSLEngineResult result = unwrap(into);
    if (result.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
      // A change of keys: the engine reads no more until it has answered.
      wrap(nothing);
      if (heldBytes == 0) {
        flush();
      }
      return true;
    } else if (result.getHandshakeStatus() == HandshakeStatus.NEED_TASK) {
      engine.getDelegatedTask().run();
      return true;
    }
    return result.bytesConsumed() > 0;
  }

  @Override
  int write(ByteBuffer from) throws IOException {
    int before = from.position();
    while (from.hasRemaining()) {
      if (heldBytes == 0) {
        flush();
        if (leaving.hasRemaining()) {
          break;
        }
        heldBytes = wrap(from);
        from.position(from.position() - heldBytes);
        heldUntilBytes = leaving.remaining();
      }
      heldUntilBytes -= flush();
      if (heldUntilBytes > 0) {
        break;
      }
      from.position(from.position() + heldBytes);
      heldBytes = 0;
    }
    return from.position() - before;
  }

  private int receive() throws IOException {
    if (arrived.position() > 0) {
      arrived.compact().flip();
    }
    arrived.position(arrived.limit()).limit(arrived.capacity());
    try {
      return super.read(arrived);
    } finally {
      arrived.flip();
    }
  }

  private int flush() throws IOException {
    return leaving.hasRemaining() ? socket.write(leaving) : 0;
  }

  private SSLEngineResult unwrap(ByteBuffer into) throws IOException {
    SSLEngineResult result = engine.unwrap(arrived, into);
    if (result.getStatus() == SSLEngineResult.Status.CLOSED) {
      throw new EOFException("the peer has ended TLS");
    }
    return result;
  }

  private int wrap(ByteBuffer from) throws IOException {
    try {
      SSLEngineResult result = engine.wrap(from, leaving.compact());
      if (result.getStatus() != SSLEngineResult.Status.OK) {
        throw new IOException("TLS cannot send: " + result.getStatus());
      }
      return result.bytesConsumed();
    } finally {
      leaving.flip();
    }
  }
}
