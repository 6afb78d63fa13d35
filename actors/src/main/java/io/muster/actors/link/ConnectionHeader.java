package io.muster.actors.link;

import java.io.DataInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * What each end of a direct connection says after the handshake.
 *
 * @param epoch counts the higher JVM's attempts to connect this pair
 * @param received how much of the other's stream the speaker has
 * @param shared whether the speaker offers, or has taken, shared memory
 */
record ConnectionHeader(int from, int to, int epoch, long received, boolean shared) {
  private static final int BYTES = 21;

  void write(SocketChannel channel) throws IOException {
    ByteBuffer bytes =
        ByteBuffer.allocate(BYTES).putInt(from).putInt(to).putInt(epoch).putLong(received);
    channel.socket().getOutputStream().write(bytes.put((byte) (shared ? 1 : 0)).array());
  }

  static ConnectionHeader read(DataInput in) throws IOException {
    ConnectionHeader connectionHeader =
        new ConnectionHeader(
            in.readInt(), in.readInt(), in.readInt(), in.readLong(), in.readBoolean());
    if (connectionHeader.from < 0 || connectionHeader.from == connectionHeader.to) {
      throw new IOException("a greeting names JVM " + connectionHeader.from + " as its sender");
    }
    return connectionHeader;
  }
}
