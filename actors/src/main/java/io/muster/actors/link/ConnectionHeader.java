package io.muster.actors.link;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * What each end of a direct connection sends after the handshake.
 *
 * @param epoch counts the higher JVM's attempts to connect this pair
 * @param received how many bytes of the other end's stream the sender has received
 * @param shared whether the sender offers shared memory, or has accepted it
 */
record ConnectionHeader(int from, int to, int epoch, long received, boolean shared) {
  private static final int BYTES = 21;

  void write(LinkChannel channel) throws IOException {
    ByteBuffer bytes =
        ByteBuffer.allocate(BYTES).putInt(from).putInt(to).putInt(epoch).putLong(received);
    channel.write(bytes.put((byte) (shared ? 1 : 0)).flip());
  }

  static ConnectionHeader read(LinkChannel channel) throws IOException {
    ByteBuffer in = channel.readExactly(BYTES);
    ConnectionHeader connectionHeader =
        new ConnectionHeader(in.getInt(), in.getInt(), in.getInt(), in.getLong(), in.get() != 0);
    if (connectionHeader.from < 0 || connectionHeader.from == connectionHeader.to) {
      throw new IOException("a greeting names JVM " + connectionHeader.from + " as its sender");
    }
    return connectionHeader;
  }
}
