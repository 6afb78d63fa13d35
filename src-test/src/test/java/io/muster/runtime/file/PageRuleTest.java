package io.muster.runtime.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.runtime.collective.CollectiveKind;
import io.muster.test.LocalJob;
import io.muster.test.LocalJob.Link;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * Against a model of the worst client of a network file system: it takes every page that it touches
 * for zeros, and writes it back whole. {@code .ci/run nfs} tests a real one.
 */
class PageRuleTest {
  private static final int RANKS = 4;
  private static final int PAGE_BYTES = 64 << 10;

  private static final class Client {
    private final Map<Integer, byte[]> pages = new HashMap<>();

    void write(ByteBuffer bytes, long position) {
      for (int at = (int) position; bytes.hasRemaining(); ) {
        int count = Math.min(bytes.remaining(), PAGE_BYTES - at % PAGE_BYTES);
        bytes.get(
            pages.computeIfAbsent(at / PAGE_BYTES, n -> new byte[PAGE_BYTES]),
            at % PAGE_BYTES,
            count);
        at += count;
      }
    }

    void flush(byte[] server) {
      synchronized (server) {
        pages.forEach(
            (number, page) -> {
              int at = number * PAGE_BYTES;
              System.arraycopy(page, 0, server, at, Math.min(PAGE_BYTES, server.length - at));
            });
      }
    }
  }

  @Test
  void noRankErasesAnothersBytesWhereverTheirStretchesMeet() {
    try (LocalJob job = LocalJob.start(Link.IN_JVM, RANKS)) {
      for (int seed = 0; seed < 40; seed++) {
        Random random = new Random(seed);
        long[] starts = new long[RANKS + 1];
        for (int rank = 0; rank < RANKS; rank++) {
          int[] lengths = {0, 1 + random.nextInt(100), PAGE_BYTES, random.nextInt(3 * PAGE_BYTES)};
          starts[rank + 1] = starts[rank] + lengths[random.nextInt(lengths.length)];
        }
        byte[] content = new byte[(int) starts[RANKS]];
        random.nextBytes(content);
        int chunk = 1 + random.nextInt(PAGE_BYTES * 2);
        byte[] server = new byte[content.length];
        job.run(
            rank -> {
              Client client = new Client();
              FileCall call =
                  new FileCall(
                      rank.world(), CollectiveKind.FILE_WRITE, Path.of("model"), span -> null);
              BlockWriter writer = new BlockWriter(call, starts, client::write);
              int end = (int) starts[rank.id() + 1];
              for (int at = (int) starts[rank.id()]; at < end; at += chunk) {
                writer.write(ByteBuffer.wrap(content).slice(at, Math.min(chunk, end - at)), at);
              }
              writer.finish();
              call.together(() -> client.flush(server));
            });
        assertThat(Arrays.mismatch(server, content)).as("seed %d", seed).isEqualTo(-1);
      }
    }
  }
}
