package io.muster.actors.security;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/**
 * The mutual challenge and response that opens every connection but Artery's. All its fields have a
 * fixed size, so nothing an outsider sends is parsed. The dialler proves itself first, so an
 * outsider who dials learns nothing from which to guess the secret.
 */
public final class Handshake {
  /**
   * Long enough that a peer's ordinary pause, such as a garbage collection, does not fail the
   * handshake.
   */
  static final Duration DEADLINE = Duration.ofSeconds(10);

  private static final int FIELD_BYTES = 32;

  private Handshake() {}

  record Key(Secret secret, String purpose) {}

  /**
   * Returns the purpose of a connection that goes on under TLS. The handshake signs the purpose, so
   * an attacker cannot turn the encryption off.
   */
  public static String underTls(String purpose) {
    return purpose + " under TLS";
  }

  /** The other end is there, but does not share this secret and purpose. */
  public static final class RefusedException extends IOException {
    private static final long serialVersionUID = 1L;

    RefusedException(Socket socket) {
      super(socket.getRemoteSocketAddress() + " does not share this job's secret");
    }
  }

  /**
   * Connects to a {@link SecurePort}.
   *
   * @return a blocking channel, whose socket's streams time out after {@link #DEADLINE}
   */
  public static SocketChannel dial(InetSocketAddress address, Secret secret, String purpose)
      throws IOException {
    SocketChannel channel = SocketChannel.open();
    try {
      Socket socket = channel.socket();
      socket.setTcpNoDelay(true);
      socket.connect(address, (int) DEADLINE.toMillis());
      long deadline = System.nanoTime() + DEADLINE.toNanos();
      byte[] theirs = read(socket, deadline);
      byte[] ours = Secret.nonce(FIELD_BYTES);
      OutputStream out = socket.getOutputStream();
      out.write(ours);
      out.write(secret.sign(purpose + " dialler", theirs, ours));
      expect(socket, read(socket, deadline), secret.sign(purpose + " listener", theirs, ours));
      return channel;
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  /** Returns the index of the key that the dialler has. */
  static int answer(Socket socket, Supplier<List<Key>> accepted) throws IOException {
    socket.setTcpNoDelay(true);
    long deadline = System.nanoTime() + DEADLINE.toNanos();
    byte[] ours = Secret.nonce(FIELD_BYTES);
    OutputStream out = socket.getOutputStream();
    out.write(ours);
    byte[] theirs = read(socket, deadline);
    byte[] proof = read(socket, deadline);
    List<Key> keys = accepted.get();
    for (int index = 0; index < keys.size(); index++) {
      Key key = keys.get(index);
      if (MessageDigest.isEqual(
          proof, key.secret().sign(key.purpose() + " dialler", ours, theirs))) {
        socket.setSoTimeout((int) DEADLINE.toMillis());
        out.write(key.secret().sign(key.purpose() + " listener", ours, theirs));
        return index;
      }
    }
    // A blank proof lets the dialler tell a wrong secret from a lost connection.
    out.write(new byte[FIELD_BYTES]);
    throw new RefusedException(socket);
  }

  private static void expect(Socket socket, byte[] proof, byte[] expected) throws IOException {
    if (!MessageDigest.isEqual(proof, expected)) {
      throw new RefusedException(socket);
    }
    socket.setSoTimeout((int) DEADLINE.toMillis());
  }

  private static byte[] read(Socket socket, long deadline) throws IOException {
    byte[] field = new byte[FIELD_BYTES];
    InputStream in = socket.getInputStream();
    for (int filled = 0; filled < field.length; ) {
      long leftMillis = (deadline - System.nanoTime()) / 1_000_000;
      if (leftMillis <= 0) {
        throw new SocketTimeoutException("the handshake took over " + DEADLINE.toSeconds() + " s");
      }
      socket.setSoTimeout((int) leftMillis);
      int count = in.read(field, filled, field.length - filled);
      if (count < 0) {
        throw new EOFException("the connection closed during the handshake");
      }
      filled += count;
    }
    return field;
  }
}
