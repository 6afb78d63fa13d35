package io.muster.actors.link;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;

/**
 * A direct connection under TLS.
 *
 * <p>A TLS record holds at most 16 KiB, and a system call costs more than encrypting one record. So
 * records cross the socket in batches. Both buffers are on the heap, where the JDK's cipher is
 * fastest.
 *
 * <p>Bytes count as written only once the socket has taken their whole record. Until then the link
 * keeps offering them, so the code that retries a plain link's writes serves this channel too. It
 * also means that the peer cannot acknowledge bytes that the link takes for unwritten.
 */
final class TlsLinkChannel extends LinkChannel {
  private static final int BATCH_RECORDS = 8;

  /** Extra room for the records that answer a change of keys, which may queue behind a batch. */
  private static final int SPARE_RECORDS = 2;

  private final SSLEngine engine;
  private final int plainRecordBytes;
  private final ByteBuffer nothing = ByteBuffer.allocate(0);

  /**
   * This buffer and {@link #leaving} hold encrypted bytes, between their position and their limit.
   */
  private final ByteBuffer arrived;

  private final ByteBuffer leaving;

  /** The rest of a record that was decrypted for a reader with less room than a record needs. */
  private final ByteBuffer held;

  /** For each record of the batch: how many of the link's bytes it carries, and where it ends. */
  private final int[] carriedBytes = new int[BATCH_RECORDS];

  private final int[] ends = new int[BATCH_RECORDS];

  /** How many records the batch has, and how many of them the socket has taken whole. */
  private int records;

  private int sent;

  /** Runs the TLS handshake. */
  TlsLinkChannel(SocketChannel socket, SSLEngine engine) throws IOException {
    super(socket);
    this.engine = engine;
    int recordBytes = engine.getSession().getPacketBufferSize();
    plainRecordBytes = engine.getSession().getApplicationBufferSize();
    arrived = ByteBuffer.allocate(BATCH_RECORDS * recordBytes).flip();
    leaving = ByteBuffer.allocate((BATCH_RECORDS + SPARE_RECORDS) * recordBytes).flip();
    held = ByteBuffer.allocate(plainRecordBytes);
    try {
      shakeHands(held);
      held.flip();
    } catch (SSLException e) {
      sendAlert();
      throw e;
    }
  }

  /** After a failure, the engine's next record tells the peer the reason. */
  private void sendAlert() {
    try {
      engine.wrap(nothing, leaving.clear());
      socket.write(leaving.flip());
    } catch (IOException expected) {
      // The peer then only sees the connection close.
    }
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

  /**
   * Reads into a larger buffer, since the engine needs room for a whole record. It decrypts no more
   * records than it needs, since the link's first record may follow at once.
   */
  @Override
  ByteBuffer readExactly(int bytes) throws IOException {
    ByteBuffer into = ByteBuffer.allocate(bytes + plainRecordBytes);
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
    // A shared-memory link reads its doorbell into a few bytes. A TCP link always has room.
    boolean inPieces = held.hasRemaining() || into.remaining() < plainRecordBytes;
    for (boolean more = true; more; ) {
      more = inPieces ? decryptPiece(into) : decryptRecord(into);
    }
  }

  /** Tells whether another call may add more. */
  private boolean decryptPiece(ByteBuffer into) throws IOException {
    if (!held.hasRemaining()) {
      try {
        return decryptRecord(held.clear());
      } finally {
        held.flip();
      }
    }
    int count = Math.min(held.remaining(), into.remaining());
    into.put(held.array(), held.position(), count);
    held.position(held.position() + count);
    return into.hasRemaining();
  }

  /** Tells whether the engine made progress. */
  private boolean decryptRecord(ByteBuffer into) throws IOException {
    // Given less room, some engines keep the rest of a record where no poll would find it.
    if (!arrived.hasRemaining() || into.remaining() < plainRecordBytes) {
      return false;
    }
    SSLEngineResult result = unwrap(into);
    if (result.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
      // A change of keys: the engine reads no more until it has answered.
      wrap(nothing);
      if (sent == records) {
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
      if (sent == records) {
        flush();
        if (leaving.hasRemaining()) {
          break;
        }
        encryptBatch(from);
      }
      flush();
      for (; sent < records && ends[sent] <= leaving.position(); sent++) {
        from.position(from.position() + carriedBytes[sent]);
      }
      if (sent < records) {
        break;
      }
    }
    return from.position() - before;
  }

  /** Encrypts the next batch of records, and leaves the position of {@code from} as it was. */
  private void encryptBatch(ByteBuffer from) throws IOException {
    int start = from.position();
    sent = 0;
    for (records = 0; records < BATCH_RECORDS && from.hasRemaining(); records++) {
      carriedBytes[records] = wrap(from);
      ends[records] = leaving.limit();
    }
    from.position(start);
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

  private void flush() throws IOException {
    if (leaving.hasRemaining()) {
      socket.write(leaving);
    }
  }

  private SSLEngineResult unwrap(ByteBuffer into) throws IOException {
    SSLEngineResult result = engine.unwrap(arrived, into);
    if (result.getStatus() == SSLEngineResult.Status.CLOSED) {
      throw new EOFException("the peer has ended TLS");
    }
    return result;
  }

  /** Appends a record to those that are leaving, and returns how many bytes it carries. */
  private int wrap(ByteBuffer from) throws IOException {
    if (!leaving.hasRemaining()) {
      leaving.limit(0);
    }
    int unsent = leaving.position();
    leaving.position(leaving.limit()).limit(leaving.capacity());
    try {
      SSLEngineResult result = engine.wrap(from, leaving);
      if (result.getStatus() != SSLEngineResult.Status.OK) {
        throw new SSLException("TLS cannot send: " + result.getStatus());
      }
      return result.bytesConsumed();
    } finally {
      leaving.limit(leaving.position()).position(unsent);
    }
  }
}
