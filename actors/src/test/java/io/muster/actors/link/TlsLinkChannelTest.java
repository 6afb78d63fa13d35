package io.muster.actors.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.actors.security.JobTls;
import io.muster.actors.security.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two ends on loopback, which one thread polls in turn. */
class TlsLinkChannelTest {
  private static final Duration LIMIT = Duration.ofSeconds(20);

  /** As small as the buffer into which a shared-memory link reads its doorbell. */
  private static final int BELL_BYTES = 64;

  private LinkChannel sender;
  private LinkChannel receiver;

  @BeforeEach
  void connect() throws Exception {
    JobTls tls = Secret.of("0123456789abcdef".repeat(4)).tls();
    try (ServerSocketChannel port = ServerSocketChannel.open()) {
      port.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      SocketChannel dialled = SocketChannel.open(port.getLocalAddress());
      // Less than a batch of records, so that writes stop in the middle of a record.
      dialled.setOption(StandardSocketOptions.SO_SNDBUF, 40_000);
      SocketChannel accepted = port.accept();
      FutureTask<LinkChannel> answer =
          new FutureTask<>(() -> new TlsLinkChannel(accepted, tls.engine(false)));
      new Thread(answer).start();
      sender = new TlsLinkChannel(dialled, tls.engine(true));
      receiver = answer.get();
    }
    sender.socket.configureBlocking(false);
    receiver.socket.configureBlocking(false);
  }

  @AfterEach
  void close() throws IOException {
    sender.close();
    receiver.close();
  }

  @Test
  void bytesArriveInOrderWhateverTheSizesOfWritesAndReads() throws IOException {
    Random random = new Random(1);
    byte[] data = new byte[2 << 20];
    random.nextBytes(data);
    ByteBuffer from = ByteBuffer.wrap(data).limit(0);
    ByteBuffer into = ByteBuffer.allocate(data.length);

    for (long start = System.nanoTime(); into.position() < data.length && isWithinLimit(start); ) {
      sender.write(from.limit(Math.min(data.length, from.limit() + anySize(random))));
      receiver.read(into.limit(Math.min(data.length, into.position() + anySize(random))));
    }

    assertThat(into.position()).isEqualTo(data.length);
    assertThat(into.array()).isEqualTo(data);
  }

  @Test
  void aBufferSmallerThanARecordGetsEveryDoorbellAndThenTheEnd() throws IOException {
    int rings = 3 * BELL_BYTES;
    for (int i = 0; i < rings; i++) {
      assertThat(sender.write(ByteBuffer.allocate(1))).isEqualTo(1);
    }
    sender.socket.shutdownOutput();

    int heard = 0;
    int count = 0;
    for (long start = System.nanoTime(); count >= 0 && isWithinLimit(start); ) {
      heard += count;
      count = receiver.read(ByteBuffer.allocate(BELL_BYTES));
    }

    assertThat(heard).isEqualTo(rings);
    assertThat(count).isEqualTo(-1);
  }

  private static int anySize(Random random) {
    return 1 + random.nextInt(1 << random.nextInt(19));
  }

  private static boolean isWithinLimit(long startNanos) {
    return System.nanoTime() - startNanos < LIMIT.toNanos();
  }
}
